import { remember } from "../lib/address.js";
import { request } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { formsOf, schemaTable, withCode } from "../parts/schemas.js";
import { copyable, linkButton } from "../ui/buttons.js";
import { codeBlock } from "../ui/code.js";
import { input } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { badge, card, emptyState, page, section } from "../ui/page.js";

const TONES = { get: "accent", post: "good", put: "warn", patch: "warn", delete: "bad" };
// The page is served beside the API, so its own address is right behind any proxy or prefix.
const BASE_URL = new URL(".", location.href).href.slice(0, -1);

export default async function reference({ query }) {
  const { info, paths, components } = await request("GET", "schema");
  const operations = Object.entries(paths)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method })),
    );
  const search = input(query.q, {
    type: "search",
    "aria-label": "Search the routes",
    placeholder: "Search the routes",
    oninput: draw,
  });
  const groups = h(".stack");

  function draw() {
    remember({ q: search.value });
    const wanted = search.value.trim().toLowerCase();
    const found = operations.filter((each) =>
      `${each.method} ${each.path} ${each.summary}`.toLowerCase().includes(wanted),
    );
    const group = (tag) =>
      card(
        { title: tag[0].toUpperCase() + tag.slice(1), flush: true },
        h(
          ".endpoints",
          found.filter((each) => each.tags[0] === tag).map((each) => row(each, components.schemas)),
        ),
      );
    const tags = [...new Set(found.map((each) => each.tags[0]))];
    fill(
      groups,
      tags.length
        ? tags.map(group)
        : card({}, emptyState("code", "No route matches", "Try a word such as events or retry.")),
    );
  }

  draw();
  return page(
    {
      title: "API reference",
      status: badge("neutral", info.version),
      lead: [
        "The base URL is ",
        copyable(BASE_URL),
        " Send a token as ",
        h("code", "Authorization: Bearer <token>"),
        ". Errors are ",
        h("code", "{error, field?, position?}"),
        ". In the examples, a name such as ",
        h("code", "$ROWCAST_TOKEN"),
        " is a shell variable for you to set.",
      ],
      actions: linkButton("OpenAPI document", "schema/openapi.json", { icon: "code" }),
    },
    search,
    groups,
  );
}

function row(operation, schemas) {
  const { method, path, summary } = operation;
  const body = h(".row-body.stack");
  const cells = [
    badge(TONES[method], method.toUpperCase()),
    h("code", path),
    h("span.muted", withCode(summary)),
  ];
  return h(
    "details.row",
    { ontoggle: () => body.hasChildNodes() || fill(body, detail(operation, schemas)) },
    h(
      "summary.row-cells",
      icon("chevron"),
      cells.map((cell) => h("span.cell", cell)),
    ),
    body,
  );
}

function detail(operation, schemas) {
  const { summary, description, parameters, requestBody, responses } = operation;
  const example = operation["x-codeSamples"][0].source.replaceAll("$ROWCAST_URL", () => BASE_URL);
  const fieldsOf = (title, schema, marksRequired = true) => {
    const fields = schema && schemaTable(schema, schemas, { marksRequired });
    return fields && section(title, fields);
  };
  const jsonOf = (part) => part?.content?.["application/json"]?.schema;
  const parameterSchema = {
    properties: Object.fromEntries(
      parameters.map(({ name, description, schema }) => [name, { description, ...schema }]),
    ),
    required: parameters.filter((each) => each.required).map((each) => each.name),
  };
  const answerFields = ([status, answer]) =>
    formsOf(jsonOf(answer) ?? {}).map((form, place) =>
      fieldsOf(`${place ? "Or" : "Answer"} (${status})`, form, false),
    );
  const statuses = Object.entries(responses);
  const statusLine = ([status, answer]) =>
    h("p", badge(status < 300 ? "good" : "bad", status), " ", withCode(answer.description));
  return [
    h("p", withCode(`${summary} ${description}`)),
    h(".example", section("Example", codeBlock(example))),
    h(
      ".columns",
      h(
        ".stack",
        fieldsOf("Parameters", parameterSchema),
        fieldsOf("Body", jsonOf(requestBody)),
        section("Statuses", statuses.map(statusLine)),
      ),
      h(".stack", statuses.filter(([status]) => status < 300).map(answerFields)),
    ),
  ];
}
