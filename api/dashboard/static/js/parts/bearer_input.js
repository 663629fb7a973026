import { checkbox, field, input } from "../ui/forms.js";

/** A bearer is never shown again, so `value()` is undefined to keep the saved one, and null to remove it. */
export function bearerField(name, isSet) {
  const control = input("", { type: "password", autocomplete: "new-password" });
  const removal = checkbox("Remove the saved bearer", false);
  const element = field(
    name,
    "Bearer token",
    control,
    isSet ? "One is set. Leave this empty to keep it." : "Optional. It is never shown again.",
  );
  if (isSet) element.append(removal.element);
  return { element, value: () => control.value || (removal.control.checked ? null : undefined) };
}
