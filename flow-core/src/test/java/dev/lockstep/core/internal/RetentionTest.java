package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.core.internal.simulation.disk.SimulatedDisk;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.DeltaDigester;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.revisions.StoreReader;
import dev.lockstep.revisions.internal.DeltaReader;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Transaction {@code n} sets one of ten rows to {@code n}, so revision {@code n} holds {@code n - 9} to {@code n}. */
class RetentionTest {
    private static final String FLOW = """
            CREATE TABLE t (id int PRIMARY KEY, n int, padding text);
            CREATE MATERIALIZED VIEW copy AS SELECT * FROM t;
            CREATE MATERIALIZED VIEW newest AS SELECT max(n) FROM copy;
            """;
    private static final Limits AN_HOUR = Limits.DEFAULT.retaining(Duration.ofHours(1), Long.MAX_VALUE);
    private static final Limits BY_SIZE = Limits.DEFAULT.retaining(Limits.ANY_AGE, 200_000);

    private final Path folder = new SimulatedDisk(new Random(1)).getPath("/store");

    private final ManualClock clock = new ManualClock();
    private Driver store;
    private int transactions;

    @BeforeEach
    void takeSnapshot() {
        store = new Driver(folder, FLOW, 1 << 20, 100, clock);
        IntStream.range(0, 10).forEach(id -> store.insert("t", id + ", 0, x"));
        store.snapshot().settle();
    }

    @AfterEach
    void close() {
        store.close();
    }

    /** One transaction a minute. */
    private void churn(int count) {
        for (int i = 0; i < count; i++) {
            clock.advance(Duration.ofMinutes(1));
            transactions++;
            store.update("t", transactions % 10 + ", " + transactions + ", " + "x".repeat(1000))
                    .commit("t" + transactions)
                    .settle();
        }
    }

    private long oldest(String view) {
        return store.view(view).listing().oldest();
    }

    @Test
    void revisionsGoByAgeAndAskingForOneNamesTheOldestLeft() {
        store.lifecycle().limit(AN_HOUR);
        churn(200);

        long oldest = oldest("newest");
        assertThat(oldest).isBetween(130L, 140L);
        assertThat(store.rows("newest", oldest)).containsExactly(Long.toString(oldest));
        assertThat(store.deltas("newest"))
                .startsWith("t" + oldest + ": +" + oldest)
                .endsWith("t200: 199 > 200")
                .hasSize((int) (201 - oldest));
        for (Runnable read : List.<Runnable>of(
                () -> store.rows("newest", oldest - 1),
                () -> store.view("newest").deltasAfter(0),
                () -> store.view("newest").revisionAsOf(Instant.EPOCH))) {
            assertThat(Driver.errorOf(read).facts()).containsEntry(Fact.OLDEST, Long.toString(oldest));
        }
    }

    @Test
    void diskUseAndTheLogToReplayLevelOffUnderSteadyChurn() {
        for (Limits limits : List.of(AN_HOUR, BY_SIZE)) {
            store.lifecycle().limit(limits);
            churn(200);
            long[] peaks = new long[2];
            for (int i = 0; i < 600; i++) {
                churn(1);
                peaks[i / 300] = Math.max(peaks[i / 300], DiskUse.of(folder));
                assertThat(DiskUse.of(folder.resolve("log"))).isLessThan(50_000);
            }
            // The deltas of 300 transactions alone take 600 KB.
            assertThat(peaks[1]).isLessThan(peaks[0] + 60_000);
            assertThat(transactions - oldest("copy"))
                    .as("what is promised stays")
                    .isGreaterThanOrEqualTo(60);
        }
    }

    @Test
    void aPinKeepsItsRevisionAndAllAfterItUntilItIsRemoved() {
        store.lifecycle().limit(AN_HOUR);
        churn(20);
        assertThat(store.lifecycle().pin("newest", "audit", OptionalLong.of(15), Optional.empty()))
                .isEqualTo(15);
        churn(200);

        assertThat(store.lifecycle().pin("newest", "audit", OptionalLong.empty(), Optional.empty()))
                .as("pinning again")
                .isEqualTo(15);
        assertThat(store.deltas("newest"))
                .startsWith("t15: +15", "t16: 15 > 16")
                .hasSize(206);
        assertThat(oldest("copy")).isGreaterThan(100);
        assertThat(Driver.errorOf(() -> store.lifecycle().retire("newest")).code())
                .isEqualTo(ErrorCode.VIEW_IN_USE);
        assertThat(Driver.errorOf(() -> store.lifecycle().pin("copy", "late", OptionalLong.of(15), Optional.empty()))
                        .code())
                .isEqualTo(ErrorCode.REVISION_GONE);

        assertThat(store.lifecycle().unpin("newest", "audit")).isTrue();
        churn(1);
        assertThat(oldest("newest")).isGreaterThan(100);
    }

    @Test
    void aFormerIdentityStaysForTheRetainedAgeAndItsPinnedRevisionsUntilTheyAreUnpinned() {
        store.lifecycle().limit(AN_HOUR);
        churn(20);
        store.lifecycle().pin("newest", "audit", OptionalLong.of(15), Optional.empty());
        UUID copy = store.view("copy").descriptor().identity();
        UUID newest = store.view("newest").descriptor().identity();
        RevisionStore revisions = new RevisionStore(folder);
        clock.advance(Duration.ofMinutes(50));
        store.rebuild("copy").settle();

        churn(55);
        assertThat(revisions.view("copy", copy).listing().oldest())
                .as("only the last revision was superseded within the hour")
                .isEqualTo(20);
        churn(100);
        assertThat(Driver.errorOf(() -> revisions.view("copy", copy)).code()).isEqualTo(ErrorCode.VIEW_RESET);
        assertThat(revisions.view("newest", newest).listing().oldest()).isEqualTo(15);
        try (RelationalRevision audit = StoreReader.open(folder).revision("newest", newest, 15)) {
            assertThat(audit.manifest().transaction()).hasValue("t15");
        }
        assertThat(Driver.errorOf(() -> store.lifecycle().retire("newest")).code())
                .isEqualTo(ErrorCode.VIEW_IN_USE);

        assertThat(store.lifecycle().unpin("newest", "audit")).isTrue();
        churn(1);
        assertThat(Disk.list(folder.resolve("views")))
                .filteredOn(Files::isDirectory)
                .hasSize(2);
    }

    @Test
    void formerIdentitiesCountAgainstTheRetainedSize() {
        store.lifecycle().limit(Limits.DEFAULT.retaining(Limits.ANY_AGE, 50_000));
        churn(10);
        for (int round = 0; round < 20; round++) {
            store.rebuild("copy").settle();
            churn(1);
        }

        assertThat(new RevisionStore(folder).formers("copy")).hasSizeBetween(1, 5);
    }

    @Test
    void whatAPausedViewHasYetToReadIsKept() {
        store.lifecycle().limit(AN_HOUR);
        store.activate("CREATE MATERIALIZED VIEW direct AS SELECT max(n) FROM t")
                .settle();
        churn(5);
        List.of("newest", "direct").forEach(store.lifecycle()::pause);
        churn(200);
        assertThat(oldest("copy")).isEqualTo(5);

        store.lifecycle().limit(Limits.DEFAULT);
        List.of("newest", "direct").forEach(store.lifecycle()::resume);

        assertThat(store.deltas("newest"))
                .startsWith("t5: +5", "t6: 5 > 6")
                .hasSize(201)
                .isEqualTo(store.deltas("direct"));
    }

    @Test
    void aViewPastItsLagLimitFailsAndHoldsNothingButItsLastRevision() {
        store.lifecycle().limit(AN_HOUR.withMaxLag(100_000));
        churn(5);
        store.lifecycle().pause("newest");
        churn(300);

        assertThat(store.failures()).extracting(LockstepException::code).containsExactly(ErrorCode.BUDGET_EXCEEDED);
        assertThat(store.deltas("newest")).containsExactly("t5: +5");
        assertThat(DiskUse.of(folder.resolve("log"))).isLessThan(50_000);
        assertThat(oldest("copy")).isGreaterThan(200);
    }

    @Test
    void aReaderThatRetentionOvertakesIsToldSo() {
        store.lifecycle().limit(AN_HOUR);
        churn(10);
        try (DeltaReader reader = store.view("copy").deltasAfter(3)) {
            churn(300);

            LockstepException error = Driver.errorOf(() -> {
                while (reader.nextRevision()) {
                    DeltaDigester.of(reader);
                    reader.manifest();
                }
            });
            assertThat(error.code()).isEqualTo(ErrorCode.REVISION_GONE);
        }
    }

    @Test
    void aTimeFindsTheRevisionThatWasTheNewestThen() {
        store.lifecycle().limit(Limits.DEFAULT.retaining(Duration.ofHours(10), Long.MAX_VALUE));
        churn(150);

        PublishedView view = store.view("newest");
        for (int minute = 0; minute <= 150; minute++) {
            assertThat(view.revisionAsOf(Instant.ofEpochSecond(60L * minute))).isEqualTo(minute);
            assertThat(view.revisionAsOf(Instant.ofEpochSecond(60L * minute + 59)))
                    .isEqualTo(minute);
        }
        assertThat(Driver.errorOf(() -> view.revisionAsOf(Instant.EPOCH.minusMillis(1)))
                        .code())
                .isEqualTo(ErrorCode.REVISION_UNKNOWN);
    }
}
