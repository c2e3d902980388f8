package dev.lockstep.flink.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.flink.internal.job.JobSpec;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The cases, TPC-H and a random history as one job, against the embedded engine on the same topics. */
class SameRevisionsTest {
    @ParameterizedTest(name = "parallelism {0} on {1}")
    @CsvSource({"1, hashmap", "2, rocksdb", "4, hashmap"})
    void everyRevisionIsTheEmbeddedEngines(int parallelism, String backend) {
        check(Recording.usual(), parallelism, backend);
    }

    static void check(Recording recording, int parallelism, String backend) {
        Collected sink = new Collected();
        JobSpec job = new JobSpec(
                recording.story().flow(),
                "flow.sql",
                recording.url(),
                Map.of(),
                Topics.CONNECTOR,
                true,
                sink.destination());

        Cluster run = Cluster.submit(job, parallelism, "state.backend.type=" + backend, "restart-strategy.type=none");
        run.awaitSuccess();

        recording.expected().forEach((view, revisions) -> Revisions.assertSame(view, sink.of(view), revisions));
    }

    @Test
    void theStoryChangesItsViewsAndFailsThoseThatItShould() {
        Map<String, String> failures = new TreeMap<>();
        Recording.usual().expected().forEach((view, revisions) -> {
            String last = revisions.get(revisions.size() - 1);
            if (last.startsWith("failed")) {
                failures.put(view, last.split(" ", -1)[2]);
            } else if (!view.equals("constants")) {
                assertThat(revisions.stream().skip(1)).as(view).anyMatch(delta -> delta.contains("\n"));
            }
        });

        assertThat(failures)
                .isEqualTo(Map.of(
                        "fails_at_once", "DIVISION_BY_ZERO",
                        "fails_later", "DIVISION_BY_ZERO",
                        "fails_with_its_parent", "PARENT_FAILED",
                        "fails_on_its_key", "DUPLICATE_VIEW_KEY"));
    }
}
