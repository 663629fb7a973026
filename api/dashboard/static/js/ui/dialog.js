import { h, uniqueId } from "../lib/dom.js";
import { button } from "./buttons.js";
import { form } from "./forms.js";

/** A modal form. It closes when `onsubmit` succeeds, and shows the error when it doesn't. */
export function ask({ title, text, submit, danger, onsubmit }, ...fields) {
  const titleId = uniqueId();
  const cancel = button("Cancel", () => dialog.close());
  const body = form(
    {
      submit,
      cancel,
      look: danger ? "primary danger" : "primary",
      onsubmit: async () => {
        await onsubmit();
        dialog.close();
      },
    },
    h("div", h("h2", { id: titleId }, title), text && h("p.muted", text)),
    fields,
  );
  const dialog = h("dialog.dialog", { "aria-labelledby": titleId, onclose: () => dialog.remove() }, body);
  // The dialog is a child of the view, so that leaving the view removes it.
  document.querySelector(".page").append(dialog);
  dialog.showModal();
  if (danger) cancel.focus();
}
