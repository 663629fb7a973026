import { refresh } from "../lib/address.js";
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, plural, relativeTime } from "../lib/format.js";
import { withCode } from "../parts/schemas.js";
import { button } from "../ui/buttons.js";
import { badge, card, page } from "../ui/page.js";

const FIRST_SHOWN = 25;
const LEVELS = {
  fault: { tone: "bad", label: "Fault", title: "Faults", lead: "These lose events or hold them up." },
  warning: {
    tone: "warn",
    label: "Warning",
    title: "Warnings",
    lead: "Risks, and trouble at a receiver's end.",
  },
  ok: { tone: "good", label: "OK", title: "In order" },
};

export default async function doctor() {
  const { findings } = await api.get("/doctor", { storeId: null });
  const at = (level) => findings.filter((each) => each.level === level);
  const faults = at("fault").length;
  return page(
    {
      title: "Doctor",
      status: faults ? badge("bad", plural(faults, "fault")) : badge("good", "No faults"),
      lead: [
        "The whole installation, checked with this server's settings ",
        relativeTime(new Date().toISOString()),
        ".",
      ],
      actions: button("Check again", refresh, { icon: "retry" }),
    },
    Object.entries(LEVELS).map(([level, look]) => at(level).length > 0 && findingsCard(look, at(level))),
  );
}

function findingsCard({ tone, label, title, lead }, findings) {
  const item = ({ text, cure }) =>
    h("li", badge(tone, label), h("div", h("p", withCode(text)), cure && h("p.muted", withCode(cure))));
  const list = h("ul.findings", findings.slice(0, FIRST_SHOWN).map(item));
  const showAll = () => {
    fill(list, findings.map(item));
    footer.remove();
  };
  const footer = h(".feed-footer", button(`Show all ${count(findings.length)}`, showAll, { look: "small" }));
  return card({ title, lead, flush: true }, list, findings.length > FIRST_SHOWN && footer);
}
