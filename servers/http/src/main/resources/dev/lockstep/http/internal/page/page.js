// Asks for the status once a second, and shows the view that the address names.

import { get, hasToken, pause, Refusal, useToken } from "./api.js";
import { chart } from "./chart.js";
import { Diffs } from "./diffs.js";
import { byId, bytes, duration, element, figure, printable, problem, roughly, show, whole } from "./dom.js";
import { drawPlan } from "./plan.js";
import { Rows } from "./rows.js";

const REFRESH_MILLISECONDS = 1000;
const STALE_MILLISECONDS = 5000;
const SPARK_POINTS = 30;

/** The panels of the view on show. They last as long as its identity. */
let open = null;
let lastRefresh = Promise.resolve();
let lastSample = { time: null, seen: 0 };

const anchorOf = (view) => `#${encodeURIComponent(view.view)}`;

function setPill(pill, kind, text = kind) {
  pill.className = `pill ${kind}`;
  pill.textContent = text;
}

function drawStore(status) {
  if (status.time !== lastSample.time) lastSample = { time: status.time, seen: Date.now() };
  const isStale = Date.now() - lastSample.seen > STALE_MILLISECONDS;
  if (status.sources.some((source) => !source.up)) setPill(byId("link"), "failed", "outage");
  else setPill(byId("link"), isStale ? "paused" : "running", isStale ? "busy" : "live");
  const figures = [
    figure("Version", whole(status.version)),
    figure("Transactions/s", roughly(status.versions_per_second.at(-1))),
    "log_bytes" in status && figure("Source log", bytes(status.log_bytes)),
    typeof status.slot_bytes === "number" && figure("Slot", bytes(status.slot_bytes)),
    ...status.sources.flatMap((source) => [
      figure("Source heard", `${duration(source.last_contact_seconds)} ago`),
      "backlog_bytes" in source && figure("Source backlog", bytes(source.backlog_bytes)),
      "backlog_records" in source && figure("Source backlog", `${roughly(source.backlog_records)} records`),
    ]),
  ];
  show(byId("store"), ...figures.filter(Boolean));
}

function outages({ sources, sinks = [] }) {
  const notice = (what, seconds, why) => element("p", "notice", `${what} has not answered for ${duration(seconds)}. `, printable(why ?? ""));
  return [
    ...sources.filter(({ up }) => !up).map((source) => notice("The source", source.last_contact_seconds, source.problem)),
    ...sinks.filter(({ up }) => !up).map((sink) => notice(`The sink ${printable(sink.sink)}`, sink.last_contact_seconds, sink.error?.message)),
    ...sinks.flatMap(({ sink, failed_views: views }) => views.map(({ view, error }) => problem(printable(`The sink ${sink} cannot take ${view}`), error))),
  ];
}

/** The links stay and only their contents change, so that a refresh neither takes the focus nor swallows a click. */
function drawList(views, chosen) {
  const list = byId("views");
  if (views.map(anchorOf).join() !== [...list.children].map((link) => link.getAttribute("href")).join()) {
    list.replaceChildren(...views.map((view) => Object.assign(element("a"), { href: anchorOf(view) })));
  }
  views.forEach((view, index) => {
    list.children[index].setAttribute("aria-current", view === chosen);
    show(
      list.children[index],
      element("strong", "", printable(view.view)),
      element("span", `pill ${view.state}`, view.state),
      element("span", "lag", `lag ${duration(view.lag_seconds)}`),
      chart(view.rows_per_second.slice(-SPARK_POINTS)),
    );
  });
}

function drawOverview(view) {
  byId("name").textContent = printable(view.view);
  setPill(byId("state"), view.state, view.rebuild && !view.rebuild.error ? `${view.state}, rebuilding` : view.state);
  const failures = [
    view.error && problem("This view has failed", view.error),
    view.repair_cause && element("p", "notice", `This view publishes nothing until it is repaired, because ${printable(view.repair_cause)}.`),
    view.rebuild?.error && problem("Its rebuild has failed", view.rebuild.error),
  ];
  show(byId("failures"), ...failures.filter(Boolean));
  const sinks = Object.values(view.sink_lags ?? {});
  show(
    byId("figures"),
    figure("Revision", whole(view.revision)),
    figure("Rows", whole(view.rows)),
    figure("State", bytes(view.state_bytes)),
    figure("Lag", duration(view.lag_seconds)),
    figure("Versions behind", whole(view.lag_versions)),
    sinks.length ? figure("Sink behind", whole(Math.max(...sinks))) : figure("Oldest revision", whole(view.oldest)),
  );
  const rates = view.rows_per_second;
  byId("peak").textContent = `now ${roughly(rates.at(-1))} · peak ${roughly(Math.max(0, ...rates))}`;
  show(byId("chart"), chart(rates));
}

function close() {
  open?.end.abort();
  open = null;
  byId("view").hidden = true;
}

async function drawView(view) {
  const plan = await get("plan", { view: view.view });
  if (plan.identity !== view.identity) return;
  if (open?.identity !== view.identity) {
    close();
    const end = new AbortController();
    open = { identity: view.identity, end, rows: new Rows(end.signal), diffs: new Diffs(plan, end.signal) };
    const sql = plan.sql ?? "-- The query and its tables are shown only by a server that has --tokens.";
    byId("sql").textContent = sql.split(/\r?\n/).map((line) => printable(line.replaceAll("\t", "  "))).join("\n");
  }
  drawOverview(view);
  drawPlan(byId("graph"), plan.operators);
  open.rows.update(view);
  open.diffs.update(view);
  byId("view").hidden = false;
}

async function draw(status) {
  const chosen = location.hash ? status.views.find((view) => anchorOf(view) === location.hash) : status.views[0];
  byId("login").hidden = true;
  byId("nothing").hidden = chosen !== undefined;
  byId("nothing").textContent = status.views.length ? "There is no such view. Choose one from the list." : "There are no views to show.";
  drawStore(status);
  drawList(status.views, chosen);
  if (chosen) await drawView(chosen);
  else close();
  show(byId("trouble"), ...outages(status));
}

function drawTrouble(error) {
  if (!(error instanceof Refusal)) {
    setPill(byId("link"), "failed", "offline");
    show(byId("trouble"), element("p", "notice", "The engine does not answer. This is the last that it showed."));
  } else if (error.details.code === "TOKEN_REFUSED") {
    close();
    ["store", "views", "trouble"].forEach((id) => show(byId(id)));
    setPill(byId("link"), "paused", "locked");
    byId("login-reason").textContent = hasToken() ? `Refused: ${error.message}.` : "It is kept only for as long as this tab is open.";
    byId("login").hidden = false;
    byId("nothing").hidden = true;
  } else {
    setPill(byId("link"), "paused", "waiting");
    show(byId("trouble"), problem("The server cannot answer", error.details));
  }
}

/** Refreshes take turns, so that a late answer cannot replace a newer one. */
function refresh() {
  lastRefresh = lastRefresh.then(() => get("status", {})).then(draw).catch(drawTrouble);
  return lastRefresh;
}

addEventListener("hashchange", refresh);
byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  useToken(byId("token").value.trim());
  event.target.reset();
  refresh();
});

for (;;) {
  // A browser has few connections to a host, and a hidden tab must not keep one.
  if (document.hidden) open?.diffs.rest();
  else await refresh();
  await pause(REFRESH_MILLISECONDS);
}
