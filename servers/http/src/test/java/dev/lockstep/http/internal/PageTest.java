package dev.lockstep.http.internal;

import static dev.lockstep.http.internal.Shop.patiently;
import static dev.lockstep.http.internal.Shop.rights;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.TokenEditor;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.store.SinkMonitor;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

class PageTest {
    private static final String MARKUP = "<img src=x onerror=\"document.title='run'\">";
    private static Browser browser;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        browser = new Browser();
    }

    @AfterAll
    static void stop() {
        browser.close();
    }

    @Test
    void followsAViewAndGoesBackThroughItsRevisions() throws IOException {
        try (Shop shop = Shop.open(folder, Shop.FLOW, Shop.settings(AccessPolicy.LOOPBACK_ONLY))) {
            shop.insert("orders", "9007199254740993", "north", "2.50").commit();
            browser.open(shop.client().url().toString());
            browser.shows("#views strong", "book", "revenue", "shares");
            browser.shows("td", "9007199254740993", "north", "2.50");

            browser.find("a[href='#revenue']").click();
            browser.shows("td", "north", "2.50");
            shop.insert("orders", "2", "north", "0.60").commit();
            browser.shows("#diffs del, #diffs ins", "2.50", "3.10");
            browser.shows("td", "north", "3.10");
            browser.shows(".stateful strong", "Aggregate");
            assertThat(browser.texts(".operator .counts")).first().isEqualTo("2 rows");
            assertThat(browser.find("#chart").getSize().height).isPositive();
            assertThat(browser.texts("#chart polyline")).hasSize(1);

            browser.find("#slider").sendKeys(Keys.ARROW_LEFT);
            browser.shows("#revision, td", "revision 1", "north", "2.50");
            browser.photograph("revisions");
            browser.find("#newest").click();
            browser.shows("#revision, td", "revision 2", "north", "3.10");

            shop.retype("orders", "region", Type.varchar(9), "1", "north", "3.10");
            browser.shows("th small", "varchar(9) · key", "numeric");
            browser.shows("#diffs p.aside", "New columns: region varchar(9), revenue numeric");
            browser.find("#slider").sendKeys(Keys.ARROW_LEFT);
            browser.shows("th small", "text · key", "numeric");
            assertThat(browser.complaints()).isEmpty();

            shop.command(views -> views.rebuild("revenue", SourceAccess.NONE));
            browser.shows("#revision, td", "revision 0", "north", "3.10");
        }
        browser.shows("#link", "offline");
    }

    @Test
    void hostileTextStaysText() throws IOException {
        String flow = """
                CREATE TABLE notes (id int PRIMARY KEY, body text);
                CREATE MATERIALIZED VIEW "<b>board</b>" AS
                SELECT id AS "__proto__", body AS "<i>body</i>" FROM notes WHERE id::text <> '</div><script>1</script>';
                CREATE MATERIALIZED VIEW numbers AS SELECT id, body::int FROM notes WHERE id = 1
                """;
        TokenEditor tokens = new TokenEditor(folder.resolve("tokens.jsonl"));
        String token = tokens.create("owner", rights("*"));
        try (Shop shop = Shop.open(folder, flow, Shop.settings(Shop.guardedBy(tokens)))) {
            shop.insert("notes", "1", MARKUP)
                    .insert("notes", "2", "</td></table><script>document.title='run'</script>&amp;")
                    .insert("notes", "3", "a\u202eb\n\ndata: {}\u001b")
                    .insert("notes", "4", "NULL")
                    .insert("notes", "5", null)
                    .insert("notes", "6", "W".repeat(100_000))
                    .commit();
            browser.open(shop.client().url().toString());

            browser.shows("#link", "locked");
            browser.find("#token").sendKeys(token + Keys.ENTER);
            browser.shows("#link", "live");
            assertThat(browser.complaints()).allMatch(complaint -> complaint.contains("401"));
            String[] bodies = {
                MARKUP,
                "</td></table><script>document.title='run'</script>&amp;",
                "a\\u202eb\\n\\ndata: {}\\u001b",
                "NULL",
                "NULL",
                "W".repeat(300) + "…"
            };
            browser.shows("td:last-child", bodies);
            browser.shows("td:first-child", "1", "2", "3", "4", "5", "6");
            browser.shows("td.null", "NULL");
            browser.shows(".field:last-child > span", bodies);
            browser.shows("#name", "<b>board</b>");
            assertThat(browser.texts("th")).last().isEqualTo("<i>body</i>text");
            assertThat(String.join("", browser.texts(".operator"))).contains("'</div><script>1</script>'");
            requireInert();
            browser.photograph("hostile");

            browser.find("a[href='#numbers']").click();
            browser.shows("#state", "failed");
            assertThat(browser.texts(".problem")).singleElement().asString().contains("VALUE_INVALID", MARKUP, "tx1");
            browser.shows(
                    ".next", "Next " + ErrorCode.VALUE_INVALID.nextAction().replace("`", ""));
            requireInert();
            browser.photograph("failure");

            shop.source().down(MARKUP);
            SinkMonitor sink = shop.engine().call(core -> core.sinks().attach("<i>away</i>"));
            sink.down(ErrorCode.SINK_UNAVAILABLE.error(MARKUP));
            sink.failedViews(Map.of("<b>board</b>", ErrorCode.SINK_VIEW_FAILED.error(MARKUP)));
            browser.shows("#link", "outage");
            browser.shows("#trouble h3", "The sink <i>away</i> cannot take <b>board</b>SINK_VIEW_FAILED");
            assertThat(browser.texts("#trouble .notice")).hasSize(2).allMatch(text -> text.endsWith(MARKUP));
            requireInert();
            browser.photograph("outage");
        }
    }

    @Test
    void aRepairShowsAndComesAsTheNextDelta() throws IOException {
        try (Shop shop = Shop.open(folder, Shop.FLOW, Shop.settings(AccessPolicy.LOOPBACK_ONLY));
                Client.Stream deltas = shop.client().subscribe("view=book")) {
            shop.insert("orders", "1", "north", "2.50").commit().distrust("orders");
            shop.insert("salaries", "1", "1", "1")
                    .commit()
                    .insert("salaries", "2", "1", "1")
                    .commit();
            browser.open(shop.client().url().toString());
            browser.shows("#state", "repairing");
            assertThat(browser.texts("#failures .notice"))
                    .singleElement()
                    .asString()
                    .contains("until it is repaired")
                    .doesNotContain("orders");
            patiently()
                    .untilAsserted(() -> assertThat(shop.client().metrics())
                            .containsEntry("lockstep_view_state{state=\"repairing\",view=\"book\"}", 1.0)
                            .containsEntry("lockstep_view_lag_versions{view=\"book\"}", 2.0));
            browser.photograph("repairing");

            shop.copyAgain("orders", "1", "north", "3.10");
            browser.shows("#state", "running");
            browser.shows("#revision, td", "revision 2", "1", "north", "3.10");
            browser.shows("#diffs del, #diffs ins", "2.50", "3.10");
            assertThat(browser.texts("#diffs header").get(0)).contains("repair:");
            assertThat(shop.client().status("book").get("lag_versions").asLong())
                    .isZero();
            assertThat(deltas.delta()).hasSize(1);
            assertThat(deltas.next().data()).contains("2.50", "3.10");
            assertThat(deltas.next().data())
                    .contains("\"revision\":2", "\"first_version\":3,\"last_version\":5")
                    .doesNotContain("orders");
        }
    }

    @Test
    void anEventSourceOutlastsTheStartOfTheEngine() {
        try (Shop shop = new Shop(folder, Shop.FLOW, Shop.settings(AccessPolicy.LOOPBACK_ONLY))) {
            browser.open(shop.client().url().toString());
            browser.evaluate("""
                    (window.seen = [], window.stream = new EventSource('api/deltas?view=book'),
                     ['failure', 'start'].forEach(name => stream.addEventListener(name, () => seen.push(name))))""");
            patiently().until(() -> browser.evaluate("seen.includes('failure')").equals(true));
            shop.snapshot();
            patiently().until(() -> browser.evaluate("seen.includes('start')").equals(true));
        }
        try (JettyServer starting = JettyServer.listen(Shop.settings(AccessPolicy.LOOPBACK_ONLY), notice -> {})) {
            Client.Answer answer = new Client(starting.url())
                    .with("Accept", "text/event-stream")
                    .get("/api/deltas?view=book");
            assertThat(answer.status()).isEqualTo(200);
            assertThat(answer.body())
                    .startsWith("event: failure\nretry: 1000\n")
                    .contains("SERVER_BUSY");
        }
    }

    private static void requireInert() {
        assertThat(browser.evaluate("document.querySelectorAll('main img, body script, body i, h2 b, nav b').length"))
                .isEqualTo(0L);
        assertThat(browser.evaluate("document.title")).isEqualTo("Lockstep");
        assertThat(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"))
                .isEqualTo(true);
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void asksForATokenAndForgetsTheRowsWhenItIsRevoked() throws IOException {
        TokenEditor tokens = new TokenEditor(folder.resolve("tokens.jsonl"));
        String token = tokens.create("clerk", rights("orders"));
        try (Shop shop = Shop.open(folder, Shop.FLOW, Shop.settings(Shop.guardedBy(tokens)))) {
            for (int id = 1; id <= 51; id++) {
                shop.insert("orders", "" + id, "north", "1");
            }
            shop.commit();
            browser.open(shop.client().url().toString());
            browser.shows("#link", "locked");
            browser.photograph("token");
            browser.find("#token").sendKeys(token + Keys.ENTER);
            browser.shows("#views strong", "book", "revenue");
            browser.shows("#range", "1 to 50");
            browser.shows("#diffs .aside", "and 43 more");
            browser.find("#later").click();
            browser.shows("td", "51", "north", "1");

            tokens.revoke("clerk");
            patiently().until(() -> browser.find("#login").isDisplayed());
            assertThat(browser.texts("td, #views a")).isEmpty();
        }
    }
}
