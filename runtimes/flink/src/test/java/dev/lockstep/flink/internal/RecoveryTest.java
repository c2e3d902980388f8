package dev.lockstep.flink.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.flink.internal.job.JobSpec;
import dev.lockstep.format.error.ErrorCode;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RecoveryTest {
    private final Instalments story = new Instalments();

    private JobSpec job(String flow, boolean untilIdle) {
        return new JobSpec(
                flow,
                "flow.sql",
                story.source(),
                Map.of(),
                Topics.CONNECTOR,
                untilIdle,
                JobSpec.Destination.ofTopics(story.sink(), Map.of()));
    }

    @Test
    void theTopicsGetEachRevisionOnceThroughLostTaskManagersAndRescaling() throws Exception {
        story.sendHalfTheSnapshot();
        Cluster first = Cluster.submit(job(story.flow(), false), 4);
        first.awaitCheckpointOf(500_000);
        first.loseTaskManager();

        int beforeInsert = story.sendIntoLargeTransaction(0);
        first.awaitWhileRunning(() -> story.isPublished(beforeInsert));
        String savepoint = first.stopWithSavepoint();

        Cluster second = Cluster.submit(job(story.flow(), false), 3, savepoint, "state.backend.type=rocksdb");
        int beforeUpdate = story.sendIntoLargeTransaction(1);
        second.awaitWhileRunning(() -> story.isPublished(beforeUpdate));
        second.loseTaskManager();
        int beforeDelete = story.sendIntoLargeTransaction(2);
        second.awaitWhileRunning(() -> story.isPublished(beforeDelete));
        second.stopWithSavepoint();

        // The first savepoint is now far behind the topics.
        story.sendTheRest();
        Cluster.submit(job(story.flow(), true), 1, savepoint).awaitSuccess();
        story.assertEachRevisionIsPublishedOnce();

        String otherFlow = story.flow().replace("100 / (20", "100 / (21");
        assertThat(Cluster.submit(job(otherFlow, true), 1, savepoint)
                        .awaitError()
                        .code())
                .isEqualTo(ErrorCode.VIEW_CHANGED);
    }
}
