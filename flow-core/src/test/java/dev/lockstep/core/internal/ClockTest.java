package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.audit.Audit;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClockTest {
    private static final String TABLE = "CREATE TABLE events (id int PRIMARY KEY, at timestamptz);";
    private static final String FLOW =
            TABLE + "CREATE MATERIALIZED VIEW recent AS SELECT id FROM events WHERE at > now() - interval '1 hour';";

    private final ManualClock clock = new ManualClock();

    @TempDir
    Path folder;

    private Driver open(Path store, String flow) {
        return new Driver(store, flow, 8 << 20, 4096, clock);
    }

    private void idleFor(Driver driver, Duration time) {
        driver.settle().engine().tick();
        clock.advance(time);
        driver.engine().tick();
    }

    @Test
    void aTickIsLoggedOnlyWhenARowLeaves() {
        try (Driver driver = open(folder, FLOW)) {
            driver.insert("events", "1, 1970-01-01 00:00Z", "2, 1970-01-01 00:30Z")
                    .snapshot();
            for (int minute = 0; minute < 120; minute++) {
                idleFor(driver, Duration.ofMinutes(1));
            }
            assertThat(driver.deltas("recent")).containsExactly("basis: +1; +2", "basis: -1", "basis: -2");
            assertThat(driver.engine().progress().publishedVersion()).isEqualTo(3);
            assertThat(driver.source().store().position()).contains("after the snapshot");
        }
    }

    @Test
    void anAuditRecomputesAViewAtTheTimeOfItsLastRevision(@TempDir Path work) {
        try (Driver driver = open(folder, FLOW)) {
            driver.insert("events", "1, 1970-01-01 00:00Z", "2, 1970-01-01 00:30Z")
                    .snapshot();
            idleFor(driver, Duration.ofMinutes(70));
        }
        List<String> findings = new ArrayList<>();
        try (Audit audit = new Audit(folder, work, Settings.inline(1 << 20, clock, notice -> {}), findings::add)) {
            audit.views(Optional.empty()).forEach(audit::recompute);
        }

        assertThat(findings)
                .containsExactly("view recent: revisions 0 to 1 are sound, and recomputing the last gives its 1 row");
    }

    @Test
    void noTickIsLoggedForViewsThatArePausedOrReadNoClock() {
        try (Driver driver = open(folder, FLOW + "CREATE MATERIALIZED VIEW every AS SELECT id FROM events")) {
            driver.insert("events", "1, 1970-01-01 00:00Z")
                    .snapshot()
                    .settle()
                    .lifecycle()
                    .pause("recent");
            idleFor(driver, Duration.ofDays(1));
            assertThat(driver.engine().progress().publishedVersion()).isEqualTo(1);

            driver.lifecycle().resume("recent");
            idleFor(driver, Duration.ofSeconds(1));
            assertThat(driver.rows("recent")).isEmpty();
        }
    }

    @Test
    void aTransactionMovesTheClockButNeverBack() {
        try (Driver driver = open(folder, FLOW)) {
            driver.insert("events", "1, 1970-01-01 00:00Z").snapshot();
            driver.insert("events", "2, 1970-01-01 02:00Z").commit("later", Instant.parse("1970-01-01T02:00:00Z"), "a");
            driver.insert("events", "3, 1970-01-01 00:10Z")
                    .commit("earlier", Instant.parse("1970-01-01T00:10:00Z"), "b");
            driver.activate("CREATE MATERIALIZED VIEW time AS SELECT now()");

            assertThat(driver.deltas("recent")).containsExactly("basis: +1", "later: -1; +2", "earlier:");
            assertThat(driver.rows("time")).containsExactly("1970-01-01 02:00:00+00");
        }
    }

    @Test
    void aReplayAfterACrashGivesTheSameRevisions(@TempDir Path crashed) throws IOException {
        List<String> before;
        try (Driver driver = open(folder, FLOW)) {
            driver.insert("events", "1, 1970-01-01 00:00Z", "2, 1970-01-01 00:00:30Z")
                    .snapshot();
            idleFor(driver, Duration.ofSeconds(3610));
            driver.insert("events", "3, 1970-01-01 00:00:20Z").commit("t1");
            before = driver.deltas("recent");
            driver.copyTo(crashed);
        }
        clock.advance(Duration.ofDays(2));
        try (Driver driver = open(crashed, FLOW)) {
            assertThat(driver.deltas("recent"))
                    .isEqualTo(before)
                    .containsExactly("basis: +1; +2", "basis: -1", "t1: +3");
        }
    }

    @Test
    void aViewFailsAtTheTickThatBringsItsError() {
        try (Driver driver = open(
                folder,
                TABLE + "CREATE MATERIALIZED VIEW v AS SELECT 1 / count(*) AS n FROM events WHERE at >= now()")) {
            driver.insert("events", "1, 1970-01-01 00:00Z").snapshot();
            idleFor(driver, Duration.ofSeconds(5));
            assertThat(driver.failures()).singleElement().satisfies(error -> {
                assertThat(error.code()).isEqualTo(ErrorCode.DIVISION_BY_ZERO);
                assertThat(error.facts()).containsEntry(Fact.REVISION, "1");
            });
        }
    }
}
