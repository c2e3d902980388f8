package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.catalog.Generation;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredLocale;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.revisions.internal.RevisionStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryTest {
    private static final String FLOW = """
            CREATE TABLE t (id int PRIMARY KEY, team int, n numeric, padding text);
            CREATE MATERIALIZED VIEW teams AS SELECT team, sum(n), min(n), count(DISTINCT n) FROM t GROUP BY team;
            CREATE MATERIALIZED VIEW shares AS SELECT t.id, t.n - teams.min AS lead FROM t LEFT JOIN teams USING (team);
            """;
    private static final int TRANSACTIONS = 150;

    @TempDir
    Path folder;

    /** Transaction {@code number} of one fixed history. */
    private static void transact(Driver store, int number) {
        Random random = new Random(number * 7919L);
        String cells = ", " + random.nextInt(4) + ", " + random.nextInt(9) + ".5, " + "x".repeat(2000);
        store.insert("t", number + cells);
        if (number >= 10) {
            store.update("t", (number - 1 - random.nextInt(8)) + cells)
                    .delete("t", (number - 10) + ", NULL, NULL, NULL");
        }
        store.commit("t" + number);
    }

    private static List<Object> everythingPublished(Driver store) {
        return List.of(
                store.deltas("teams"),
                store.deltas("shares"),
                store.view("teams").head(),
                store.view("shares").head());
    }

    private List<Object> undisturbed() {
        try (Driver store = new Driver(folder.resolve("undisturbed"), FLOW).snapshot()) {
            IntStream.range(0, TRANSACTIONS).forEach(number -> transact(store, number));
            return everythingPublished(store);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void killsCheckpointsAndBatchingChangeNoRevision(long seed) throws IOException {
        Random random = new Random(seed);
        Path life = folder.resolve("first");
        for (int kills = 0; kills < 6; kills++) {
            try (Driver store = new Driver(life, FLOW, 100_000)) {
                int next = resume(store);
                int end = Math.min(next + random.nextInt(40), TRANSACTIONS);
                for (; next < end; next++) {
                    transact(store, next);
                    if (random.nextInt(3) == 0) {
                        store.source().writer().flush();
                    }
                }
                life = folder.resolve("after kill " + kills);
                store.copyTo(life);
            }
        }

        try (Driver store = new Driver(life, FLOW, 100_000)) {
            IntStream.range(resume(store), TRANSACTIONS).forEach(number -> transact(store, number));
            assertThat(everythingPublished(store)).isEqualTo(undisturbed());
        }
    }

    private static int resume(Driver store) {
        if (store.source().store().position().isEmpty()) {
            store.snapshot();
        }
        String position = store.source().store().position().orElseThrow();
        return position.matches("after t\\d+") ? Integer.parseInt(position.substring("after t".length())) + 1 : 0;
    }

    @Test
    void revisionFilesThatAPowerCutLostAreWrittenAgainFromTheLog() throws IOException {
        Path cut = folder.resolve("cut");
        try (Driver store = new Driver(folder.resolve("store"), FLOW).snapshot()) {
            IntStream.range(0, TRANSACTIONS).forEach(number -> transact(store, number));
            store.source().writer().flush();
            store.copyTo(cut);
        }
        try (Stream<Path> files = Files.walk(cut)) {
            // Only the newest file of a journal can be unsynced.
            for (Path journal : files.filter(path -> path.endsWith("deltas") || path.endsWith("commits"))
                    .toList()) {
                Path file = Collections.max(Disk.list(journal));
                Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) / 2));
            }
        }

        try (Driver store = new Driver(cut, FLOW)) {
            assertThat(everythingPublished(store)).isEqualTo(undisturbed());
        }
    }

    private List<Path> storeWithAFailedView(String suffix) throws IOException {
        String flow = """
                CREATE TABLE t (n int);
                CREATE MATERIALIZED VIEW sound AS SELECT n FROM t;
                CREATE MATERIALIZED VIEW failed AS SELECT 6 / n FROM t;
                """;
        try (Driver store = new Driver(folder, flow).snapshot()) {
            store.insert("t", "2")
                    .commit("t1")
                    .insert("t", "3")
                    .commit("t2")
                    .insert("t", "0")
                    .commit("t3");
        }
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(suffix)).toList();
        }
    }

    @Test
    void headsThatAreLostOrDamagedAreRestored() throws IOException {
        List<Path> heads = storeWithAFailedView("head");
        Files.delete(heads.get(0));
        Files.writeString(heads.get(1), "garbage");

        try (Driver store = new Driver(folder, "")) {
            assertThat(store.deltas("sound")).containsExactly("basis:", "t1: +2", "t2: +3", "t3: +0");
            assertThat(store.deltas("failed")).containsExactly("basis:", "t1: +3", "t2: +2");
        }
    }

    @Test
    void damageInAFailedViewIsReportedToItsReadersAndNothingIsCut() throws IOException {
        List<Path> segments = storeWithAFailedView(".deltas");
        String identity =
                new RevisionStore(folder).view("failed").descriptor().identity().toString();
        Path segment = segments.stream()
                .filter(file -> file.toString().contains(identity))
                .findAny()
                .orElseThrow();
        byte[] damaged = Files.readAllBytes(segment);
        damaged[damaged.length / 2] ^= 1;
        Files.write(segment, damaged);

        try (Driver store = new Driver(folder, "")) {
            assertThat(store.rows("sound")).hasSize(3);
            assertThat(Driver.errorOf(() -> store.deltas("failed")).code()).isEqualTo(ErrorCode.STORE_DAMAGED);
        }
        assertThat(segment).hasBinaryContent(damaged);
    }

    @Test
    void damageInOneViewFailsItAloneAndARebuildMendsIt() throws IOException {
        try (Driver store = new Driver(folder, FLOW).snapshot()) {
            IntStream.range(0, 20).forEach(number -> transact(store, number));
        }
        Path deltas = folder.resolve(
                "views/" + new RevisionStore(folder).view("shares").descriptor().identity() + "/deltas");
        Path newest = Disk.list(deltas).get(Disk.list(deltas).size() - 1);
        Files.write(newest, Arrays.copyOf(Files.readAllBytes(newest), 40));

        try (Driver store = new Driver(folder, FLOW)) {
            transact(store, 20);

            assertThat(store.view("teams").lastRevision()).isEqualTo(21);
            assertThat(store.failures()).extracting(LockstepException::code).containsExactly(ErrorCode.STORE_DAMAGED);
            assertThat(store.rebuild("shares").rows("shares")).hasSize(10);
            assertThat(store.failures()).isEmpty();
        }
    }

    @Test
    void stateOfAnotherPlanIsComputedAnewAndMustGiveThePublishedRows() {
        String flow = """
                CREATE TABLE t (id int PRIMARY KEY, n int);
                CREATE MATERIALIZED VIEW same AS SELECT max(n) FROM t;
                CREATE MATERIALIZED VIEW differs AS SELECT max(n) FROM t;
                """;
        try (Driver store = new Driver(folder, flow)) {
            store.insert("t", "1, 5", "2, 7").snapshot();
        }
        // Other SQL in the catalog stands in for a release that plans the same SQL differently.
        StoreCatalog catalog = new StoreFolder(folder).catalog().current();
        List<StoredView> replanned = List.of(
                withSql(catalog.views().get(0), "SELECT max(n) FROM (SELECT DISTINCT n FROM t) d"),
                withSql(catalog.views().get(1), "SELECT min(n) FROM t"));
        new StoreFolder(folder).record(catalog.withViews(replanned));

        try (Driver store = new Driver(folder, "")) {
            store.delete("t", "2, 7").commit("t1");

            assertThat(store.deltas("same")).containsExactly("basis: +7", "t1: 7 > 5");
            assertThat(store.deltas("differs")).containsExactly("basis: +7");
            assertThat(store.failures()).extracting(LockstepException::code).containsExactly(ErrorCode.REPLAY_DIVERGED);
        }
    }

    private static StoredView withSql(StoredView view, String query) {
        String sql = "CREATE MATERIALIZED VIEW " + view.name() + " AS " + query;
        return view.with(Generation.first(view.generation().owner(), sql, StoredLocale.UNKNOWN, view.localeUse())
                .reading(view.inputs()));
    }
}
