package dev.lockstep.flink.internal;

import dev.lockstep.plan.internal.stage.Stage;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.util.MathUtils;

/** Divides all keys among a fixed number of shards. Each is one of Flink's key groups, so it moves whole in a rescale. */
record Shards(int subtask, int subtasks) {
    static final int COUNT = 128;

    /** For each shard, a key that Flink puts in its group. */
    private static final int[] KEYS = IntStream.range(0, COUNT)
            .map(shard -> IntStream.iterate(0, key -> key + 1)
                    .filter(key -> KeyGroupRangeAssignment.assignToKeyGroup(key, COUNT) == shard)
                    .findFirst()
                    .orElseThrow())
            .toArray();

    static Shards of(TaskInfo task) {
        return new Shards(task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks());
    }

    /** State is stored by this, so it never changes. */
    static int holding(byte[] key) {
        return MathUtils.murmurHash(Arrays.hashCode(key)) % COUNT;
    }

    /** The shard of all that a stage at parallelism 1 keeps. */
    static int holding(Stage stage) {
        return MathUtils.murmurHash(stage.number()) % COUNT;
    }

    static int flinkKey(int shard) {
        return KEYS[shard];
    }

    int ownerOf(int shard) {
        return KeyGroupRangeAssignment.computeOperatorIndexForKeyGroup(COUNT, subtasks, shard);
    }

    boolean owns(int shard) {
        return ownerOf(shard) == subtask;
    }

    List<Integer> owned() {
        return IntStream.range(0, COUNT).filter(this::owns).boxed().toList();
    }

    /** A key that Flink routes to a subtask. */
    int addressOf(int receiver) {
        return flinkKey(KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(COUNT, subtasks, receiver)
                .getStartKeyGroup());
    }
}
