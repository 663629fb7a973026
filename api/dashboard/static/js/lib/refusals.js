// Rewords validation errors such as "actions[0].subject: Expected `str` of length >= 1."

const WORDINGS = [
  [/^Expected `str` of length >= 1\.$/, () => "This can't be empty."],
  [/^Expected `str` of length <= (\d+)\.$/, (most) => `Use at most ${most} characters.`],
  [/^Expected `array` of length >= (\d+)\.$/, (least) => `Give at least ${least}.`],
  [/^Expected `array` of length <= (\d+)\.$/, (most) => `Give at most ${most}.`],
  [/^Expected `\w+` >= (\S+)\.$/, (least) => `It must be at least ${Number(least)}.`],
  [/^Expected `\w+` > (\S+)\.$/, (bound) => `It must be more than ${Number(bound)}.`],
  [/^Expected `\w+` <= (\S+)\.$/, (most) => `It must be at most ${Number(most)}.`],
  [/^Expected `[^`]*float[^`]*`, got /, () => "Give a number."],
  [/^Expected `int[^`]*`, got /, () => "Give a whole number."],
  [/^Expected `object[^`]*`, got /, () => "Give a JSON object."],
  // These name the API's fields, which the forms label otherwise.
  [/^(?:to must not come before from|before must come after since)\.$/, () => "It must be later than From."],
  [/^transactionId must be a number/, () => "Give a number, as an opened event shows it."],
];

/** The API counts a list's entries and a text's characters from 0, and people count from 1. */
export function fromOne(message) {
  const next = (number) => Number(number) + 1;
  return message
    .replace(/^(actions|requests)\[(\d+)\](\.?)/, (_, list, index, dot) => {
      return `${list === "actions" ? "Action" : "Request"} ${next(index)}${dot && ", "}`;
    })
    .replace(/(Invalid filter|^This is not valid JSON\..*) at position (\d+)/s, (_, start, position) => {
      return `${start} at character ${next(position)}`;
    });
}

/** An error's message for showing under its field, where the label says which field it is. */
export function underField({ message, field }) {
  const text = message.startsWith(`${field}: `) ? message.slice(field.length + 2) : message;
  // All the requests share one field, so its label can't say which is meant.
  const isInList = field?.startsWith("requests[") && !text.startsWith("requests[");
  return fromOne(isInList ? `${field}: ${reworded(text)}` : reworded(text));
}

function reworded(text) {
  for (const [pattern, wording] of WORDINGS) {
    const match = text.match(pattern);
    if (match) return wording(match[1]);
  }
  return text.replace(/^the /, "The ");
}
