package dev.lockstep.core.internal;

import static dev.lockstep.core.internal.Driver.errorOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.audit.Audit;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.control.StoreSnapshots;
import dev.lockstep.core.internal.query.ComputedRows;
import dev.lockstep.core.internal.query.PinnedQuery;
import dev.lockstep.core.internal.query.PlannedQuery;
import dev.lockstep.core.internal.query.QueryCatalog;
import dev.lockstep.core.internal.query.StoreSnapshot;
import dev.lockstep.core.internal.query.VersionChoice;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.query.QueryBudget;
import dev.lockstep.format.Row;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.spi.function.ScalarFunction;
import dev.lockstep.spi.function.SqlColumn;
import dev.lockstep.spi.function.SqlType;
import dev.lockstep.spi.function.UserFunction;
import dev.lockstep.spi.internal.source.ReporterDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What becomes of views when a database's tables are migrated. */
class ViewMigrationsTest {
    private static final String PUPILS =
            "CREATE TABLE pupils (id int PRIMARY KEY, form varchar(5) NOT NULL, mark int);";
    private static final String RENAMED =
            "CREATE TABLE students (id int PRIMARY KEY, class varchar(5) NOT NULL, mark int);";
    private static final Map<String, String> RENAMES = Map.of("pupils", "students", "form", "class");
    private static final String FORMS = view("forms", "SELECT form, sum(mark) AS total FROM pupils GROUP BY form");
    private static final String BEST = view("best", "SELECT max(form) AS form, max(total) AS total FROM forms");

    @TempDir
    Path folder;

    private DatabaseCatalog database;
    private Driver driver;
    private List<UserFunction> functions = List.of();

    private static String view(String name, String query) {
        return "CREATE MATERIALIZED VIEW " + name + " AS " + query + ";";
    }

    private Driver start(String tables, String flow) {
        database = new DatabaseCatalog(tables);
        return restart(flow);
    }

    private Driver startWithPupils(String flow) {
        return start(PUPILS, flow).insert("pupils", "1, a, 3", "2, b, 4").snapshot();
    }

    private Driver restart(String flow) {
        stop();
        driver = new Driver(folder.resolve("store"), flow, database.access(), functions);
        return driver;
    }

    /** Goes on from the files that a kill would leave now. */
    private Driver crash(String flow) throws IOException {
        driver.settle().copyTo(folder.resolve("killed"));
        stop();
        driver = new Driver(folder.resolve("killed"), flow, database.access(), functions);
        return driver;
    }

    @AfterEach
    void stop() {
        if (driver != null) {
            driver.close();
            driver = null;
        }
    }

    /** Reports that the stored values stand under the new definitions. */
    private Driver alter(String tables, Map<String, String> renamed) {
        database.define(tables);
        ReporterDetails.of(driver.source().reporter())
                .redefine(Lists.map(
                        TypedTable.all(driver.source().store().followed()),
                        table -> database.redefined(table, renamed)));
        return driver;
    }

    private void hold(String table) {
        driver.source().reporter().needsRepair(driver.table(table), "it was rewritten");
    }

    /** Copies one table that waits for its snapshot, under its present definition. */
    private Driver copy(String table, Map<String, String> renamed, String... rows) {
        TypedTable wanted = TypedTable.all(driver.source().store().wanted()).stream()
                .filter(each -> each.tableName().equals(table))
                .findAny()
                .orElseThrow();
        return driver.copy(List.of(database.redefined(wanted, renamed)))
                .insert(renamed.getOrDefault(table, table), rows)
                .snapshot();
    }

    private Driver rewrite(String table, String tables, String... rows) {
        database.define(tables);
        hold(table);
        return copy(table, Map.of(), rows);
    }

    private String columns(String view) {
        PublishedView files = driver.view(view);
        return files.descriptor().schemaAt(files.lastRevision()).describe();
    }

    private UUID identity(String view) {
        return driver.view(view).descriptor().identity();
    }

    private StoredView stored(String view) {
        return catalog().holder(view);
    }

    private StoreCatalog catalog() {
        return new StoreFolder(folder.resolve("store")).catalog().current();
    }

    private void verify(Path store) {
        stop();
        try (Audit audit = new Audit(
                store,
                folder.resolve("work-" + store.getFileName()),
                Settings.inline(1 << 20, new ManualClock(), notice -> {}),
                line -> {})) {
            List<StoredView> views = audit.views(Optional.empty());
            audit.checkFiles(views);
            views.forEach(audit::recompute);
            assertThat(audit.faults()).isEmpty();
        }
    }

    @Test
    void aViewFollowsRenamesWithNoRepair() {
        startWithPupils(FORMS + BEST);

        alter(RENAMED, RENAMES).insert("students", "3, a, 5").commit("t1");

        assertThat(driver.deltas("forms")).containsExactly("basis: +a, 3; +b, 4", "t1: a, 3 > a, 8");
        assertThat(columns("forms")).startsWith("(form varchar(5) NOT NULL");
        assertThat(driver.rows("best")).containsExactly("b, 8");
        assertThat(stored("forms").explain(catalog()).lines())
                .endsWith(
                        "The table pupils is students at the source.",
                        "The column form of pupils is class at the source.");
    }

    @Test
    void widerDeclaredTypesNeedNoRecomputationAndSurviveACrash() throws IOException {
        String count = view("n", "SELECT count(*) AS n FROM pupils WHERE form <> 'b'");
        startWithPupils(FORMS + BEST + count);
        restart(FORMS + BEST + count).lifecycle().pause("best");

        alter(PUPILS.replace("varchar(5) NOT NULL", "text"), Map.of());
        driver.insert("pupils", "3, a long name, 5", "4, NULL, 1").commit("t1");

        assertThat(Stream.of("forms", "best", "n"))
                .allMatch(view -> stored(view).generations().size() == 1);
        assertThat(driver.view("n").descriptor().repairs()).isEmpty();
        crash(FORMS + BEST + count).lifecycle().resume("best");
        assertThat(driver.deltas("forms")).endsWith("basis:", "t1: +NULL, 1; +a long name, 5");
        assertThat(columns("forms")).startsWith("(form text, total");
        assertThat(driver.rows("best")).containsExactly("b, 5");
        assertThat(driver.rows("n")).containsExactly("2");
        verify(folder.resolve("killed"));
    }

    @Test
    void aCastThatDidNothingCutsOnceItsColumnIsWider() {
        startWithPupils(view("v", "SELECT form::varchar(5) AS form FROM pupils"));

        alter(PUPILS.replace("(5)", "(20)"), Map.of())
                .insert("pupils", "3, abcdefgh, 5")
                .commit("t1");

        assertThat(driver.rows("v")).containsExactly("a", "abcde", "b");
    }

    @Test
    void severalMigrationsPassAPausedViewAndItsChild() throws IOException {
        startWithPupils(FORMS + BEST).settle().lifecycle().pause("forms");

        driver.insert("pupils", "3, a, 1").commit("t1");
        rewrite("pupils", PUPILS.replace("mark int", "mark numeric"), "1, a, 0.5", "2, b, 4");
        alter(RENAMED.replace("mark int", "mark numeric"), RENAMES);
        driver.insert("students", "4, c, 2.5").commit("t2");
        rewrite("students", RENAMED.replace("mark int", "mark float8"), "1, a, 0.25");
        verify(folder.resolve("store"));
        restart(FORMS + BEST).lifecycle().resume("forms");
        crash(FORMS + BEST);

        assertThat(Lists.map(Lists.range(0, 5), revision -> String.join("; ", driver.rows("forms", revision))))
                .containsExactly("a, 3; b, 4", "a, 4; b, 4", "a, 0.5; b, 4", "a, 0.5; b, 4; c, 2.5", "a, 0.25");
        assertThat(driver.rows("best")).containsExactly("a, 0.25");
        assertThat(columns("best")).contains("total double precision");
        verify(folder.resolve("killed"));
    }

    @Test
    void aQueryReadsAViewUnderTheColumnsOfItsVersion() {
        startWithPupils(view("v", "SELECT id, mark FROM pupils"));
        rewrite("pupils", PUPILS.replace("mark int", "mark numeric"), "1, a, 3.0")
                .settle();

        assertThat(Stream.of(1L, 2L).map(version -> query("SELECT mark / 2 FROM v WHERE id = 1", version)))
                .containsExactly("1", "1.5000000000000000");
    }

    private String query(String sql, long version) {
        try (StoreSnapshot snapshot = StoreSnapshots.ofViews(folder.resolve("store"));
                ComputedRows rows = new PinnedQuery(
                                PlannedQuery.of(
                                        sql, List.of(), QueryCatalog.of(snapshot.catalog()), FunctionRegistry.NONE),
                                snapshot,
                                VersionChoice.of(version, null))
                        .run(QueryBudget.DEFAULT, folder, () -> {})) {
            return TextForm.format(
                    rows.schema().types().get(0),
                    RowReader.valuesOf(rows.next()).get(0));
        }
    }

    @Test
    void aViewsKeyFollowsItsTables() {
        startWithPupils(view("v", "SELECT id, form FROM pupils") + view("marks", "SELECT id, mark FROM pupils"));

        rewrite("pupils", "CREATE TABLE pupils (id int, form varchar(5) PRIMARY KEY, mark int);", "1, b, 3", "1, a, 3");
        driver.update("pupils", "7, a, 3").commit("t1");

        assertThat(columns("v")).endsWith("key (form))");
        assertThat(driver.deltas("v")).endsWith("t1: 1, a > 7, a");
        assertThat(columns("marks")).doesNotContain("key");
        assertThat(driver.rows("marks", 1)).containsExactly("1, 3", "1, 3");
    }

    @Test
    void aViewMovesToTheColumnThatTakesItsName() {
        String withSpare = PUPILS.replace("mark int", "mark int, spare bigint");
        start(withSpare, FORMS).insert("pupils", "1, a, 3, MISSING").snapshot();

        alter(withSpare.replace("mark", "old"), Map.of("mark", "old"));
        driver.insert("pupils", "2, a, 4, MISSING").commit("t1");
        alter(withSpare.replace("mark", "old").replace("spare", "mark"), Map.of("spare", "mark"));
        assertThat(driver.view("forms").state()).isEqualTo(ViewState.REPAIRING);
        copy("pupils", Map.of(), "1, a, 3, 30", "2, a, 4, 40");

        assertThat(driver.deltas("forms")).endsWith("t1: a, 3 > a, 7", "basis: a, 7 > a, 70");
    }

    @Test
    void aViewFollowsASwapUnderALaterNameAndThenForgetsTheColumnThatItLeft() {
        String table = "CREATE TABLE t (id int PRIMARY KEY, %s int, %s int);";
        start(table.formatted("a", "spare"), table.formatted("a", "spare") + view("v", "SELECT a FROM t"));
        driver.insert("t", "1, 10, 20").snapshot();

        alter(table.formatted("b", "spare"), Map.of("a", "b"));
        alter(table.formatted("old", "b"), Map.of("b", "old", "spare", "b"));
        alter(table.formatted("old", "c"), Map.of("b", "c"))
                .update("t", "1, 11, 21")
                .commit("t1");

        assertThat(driver.deltas("v")).containsExactly("basis: +10", "basis: -10; +20", "t1: -20; +21");
    }

    @Test
    void aViewThatWaitsForItsJavaFunctionMeetsItsMigrationsLater() {
        String flow = view("v", "SELECT id, twice(mark) AS mark FROM pupils");
        functions = List.of(new Twice());
        startWithPupils(flow).settle();
        functions = List.of();
        restart(flow);

        alter(RENAMED.replace("mark int", "points bigint"), Map.of("pupils", "students", "mark", "points"));
        driver.insert("students", "3, MISSING, 5000000000").commit("t1");
        assertThat(driver.rows("v")).hasSize(2);
        functions = List.of(new Twice());
        restart(flow);

        assertThat(driver.deltas("v")).containsExactly("basis: +1, 6; +2, 8", "basis:", "t1: +3, 10000000000");
    }

    private static final class Twice implements ScalarFunction<Long> {
        @Override
        public String name() {
            return "twice";
        }

        @Override
        public String version() {
            return "1";
        }

        @Override
        public List<SqlColumn> parameters() {
            return List.of(SqlType.BIGINT.column("value"));
        }

        @Override
        public SqlType<Long> result() {
            return SqlType.BIGINT;
        }

        @Override
        public Long apply(Row arguments) {
            return 2 * arguments.getLong("value");
        }
    }

    @Test
    void addedColumnsChangeNoStarAndNoName() {
        String tables = "CREATE TABLE a (id int PRIMARY KEY, x int); CREATE TABLE b (id int PRIMARY KEY, y int);";
        start(tables, view("v", "SELECT * FROM a NATURAL JOIN b WHERE x > 0"));
        driver.insert("a", "1, 2").insert("b", "1, 3").snapshot();

        rewrite("b", tables.replace("y int", "x int, y bigint"), "1, 9, 4");

        assertThat(driver.rows("v")).containsExactly("1, 2, 4");
    }

    @Test
    void aViewWaitsForBothSidesOfAJoinWhoseKeysChangeTogether() {
        String tables = "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY);";
        start(tables, view("v", "SELECT id FROM a JOIN b USING (id)"));
        driver.insert("a", "1").insert("b", "1").snapshot();

        hold("b");
        rewrite("a", tables.replace("int", "text"), "one");
        copy("b", Map.of(), "one");

        assertThat(driver.deltas("v")).containsExactly("basis: +1", "basis: -1; +one");
    }

    @Test
    void literalsCastsAndOrderFollowAnEnum() {
        String tables = "CREATE TYPE stage AS ENUM ('new', 'paid'); CREATE TABLE t (id int PRIMARY KEY, s stage);";
        String flow = view("top", "SELECT max(s) AS s, count(*) FILTER (WHERE s = 'paid'::stage) AS paid FROM t")
                + view("done", "SELECT s::text FROM top WHERE s = ANY ('{paid}')");
        start(tables, flow).insert("t", "1, new", "2, paid").snapshot();

        alter(tables.replace("'new'", "'new', 'held'"), Map.of())
                .insert("t", "3, held")
                .commit("t1");
        assertThat(driver.rows("top")).containsExactly("paid, 1");
        String renamed =
                tables.replace("'new', 'paid'", "'new', 'held', 'settled'").replace("stage", "phase");
        alter(renamed, Map.of("paid", "settled")).insert("t", "4, settled").commit("t2");
        restart(flow).rebuild("done");

        assertThat(driver.rows("top")).containsExactly("settled, 2");
        assertThat(driver.rows("done")).containsExactly("settled");
    }

    @Test
    void aCastFindsItsEnumThoughAnUnreadColumnHasAnOlderFormOfIt() {
        String tables = "CREATE TYPE stage AS ENUM ('new', 'paid'); CREATE TABLE a (id int PRIMARY KEY, s stage);"
                + "CREATE TABLE b (id int PRIMARY KEY, s stage);";
        start(tables, view("v", "SELECT a.s FROM a JOIN b USING (id) WHERE a.s > 'new'::stage"));
        driver.insert("a", "1, new").insert("b", "1, MISSING").snapshot();

        database.define(tables.replace("'paid'", "'paid', 'sent'"));
        ReporterDetails.of(driver.source().reporter())
                .redefine(List.of(database.redefined(driver.table("a"), Map.of())));
        driver.update("a", "1, sent").commit("t1");

        assertThat(driver.rows("v")).containsExactly("sent");
    }

    @Test
    void aCollationGoesWithItsColumnAlsoBeforeTheSourceHasReportedIt() {
        String tables = "CREATE TABLE t (id int PRIMARY KEY, name text COLLATE \"en-x-icu\");";
        String flow = view("v", "SELECT min(name) AS least FROM t");
        start(tables, flow).insert("t", "1, a", "2, B").snapshot();

        database.define(tables.replace("name", "title"));
        restart(flow);
        alter(tables.replace("name", "title"), Map.of("name", "title"));
        String byCodePoint = "CREATE TABLE t (id int PRIMARY KEY, title text);";
        database.define(byCodePoint);
        restart(flow).insert("t", "3, C").commit("t1");
        alter(byCodePoint, Map.of());

        assertThat(driver.deltas("v")).containsExactly("basis: +a", "t1:", "basis: a > B");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    id int PRIMARY KEY, form text             | 1, a    | SELECT sum(mark) FROM pupils              | the column mark of pupils was dropped
                    id int PRIMARY KEY, form text, mark text  | 1, a, x | SELECT form, mark * 2 AS m FROM pupils    | the column mark of pupils has changed from integer to text, and so
                    id int, form text PRIMARY KEY, mark int   | 1, a, 3 | SELECT id, form FROM pupils GROUP BY id   | the key of pupils is now (form), and so
                    """)
    void aViewThatMustFailNamesTheOneDifference(String columns, String row, String query, String message) {
        startWithPupils(view("v", query) + view("other", "SELECT count(*) FROM pupils"));

        rewrite("pupils", "CREATE TABLE pupils (" + columns + ");", row);

        assertThat(driver.failures()).singleElement().satisfies(error -> {
            assertThat(error.code()).isEqualTo(ErrorCode.SCHEMA_CHANGED);
            assertThat(error.plainMessage()).startsWith(message).doesNotContain("varchar");
        });
        assertThat(driver.rows("other")).containsExactly("1");
    }

    @Test
    void anUnchangedFlowStartsBeforeAndAfterTheSourceReportsItsRenames() {
        String flow = PUPILS + FORMS + BEST;
        startWithPupils(flow);
        UUID identity = identity("forms");

        database.define(RENAMED);
        restart(flow).insert("pupils", "3, a, 1").commit("t1");
        alter(RENAMED, RENAMES);
        restart(flow).insert("students", "4, a, 1").commit("t2");

        assertThat(driver.source().store().wanted()).isEmpty();
        assertThat(identity("forms")).isEqualTo(identity);
        assertThat(driver.deltas("forms")).endsWith("t1: a, 3 > a, 4", "t2: a, 4 > a, 5");
        driver.rebuild("forms").insert("students", "5, b, 2").commit("t3");
        assertThat(identity("forms")).isNotEqualTo(identity);
        assertThat(driver.rows("best")).containsExactly("b, 6");
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void aFlowThatIsEditedToTheNewNamesKeepsItsIdentitiesAndMayAddViews(boolean isReported) {
        startWithPupils(PUPILS + FORMS + BEST);
        UUID identity = identity("forms");
        String edited = view("forms", "SELECT class AS form, sum(mark) AS total FROM students GROUP BY class");
        String flow = RENAMED + edited + BEST + view("classes", "SELECT DISTINCT class FROM students");

        database.define(RENAMED);
        if (isReported) {
            alter(RENAMED, RENAMES);
        }
        assertThat(errorOf(() -> restart(flow.replace("sum(", "min("))).code()).isEqualTo(ErrorCode.VIEW_CHANGED);
        restart(flow);
        if (!isReported) {
            alter(RENAMED, RENAMES);
            copy("students", Map.of(), "1, a, 3", "2, b, 4");
        }
        // The view's SQL no longer has the old name, so a column that takes that is nothing to it.
        alter(RENAMED.replace("mark int", "mark int, form int"), Map.of());
        restart(flow).insert("students", "3, c, 5, MISSING").commit("t1");

        assertThat(identity("forms")).isEqualTo(identity);
        assertThat(driver.view("forms").descriptor().repairs()).isEmpty();
        assertThat(driver.rows("best")).containsExactly("c, 5");
        assertThat(driver.rows("classes")).containsExactly("a", "b", "c");
    }

    @Test
    void aRebuildThatWaitsForItsSnapshotFollowsAMigration() {
        startWithPupils(FORMS + BEST).settle().lifecycle().rebuild("forms", database.access());
        UUID identity = identity("best");

        database.define(RENAMED.replace("mark int", "mark numeric"));
        copy("pupils", RENAMES, "1, a, 0.5");

        assertThat(driver.failures()).isEmpty();
        assertThat(identity("best")).isNotEqualTo(identity);
        assertThat(driver.rows("best")).containsExactly("a, 0.5");
    }
}
