package dev.lockstep.flink.internal.state;

import dev.lockstep.plan.internal.stage.Stage;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.util.MathUtils;

/** Divides all keys among a fixed number of shards. Each is one of Flink's key groups, so it moves whole in a rescale. */
public record Shards(int subtask, int subtasks) {
    public static final int COUNT = 128;

    /** For each shard, a key that Flink puts in its group. */
    private static final int[] KEYS = IntStream.range(0, COUNT)
            .map(shard -> IntStream.iterate(0, key -> key + 1)
                    .filter(key -> KeyGroupRangeAssignment.assignToKeyGroup(key, COUNT) == shard)
                    .findFirst()
                    .orElseThrow())
            .toArray();

    public static Shards of(TaskInfo task) {
        return new Shards(task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks());
    }

    /** The shard of a key. Stored state is divided by this function, so it must never change. */
    public static int holding(byte[] key) {
        return MathUtils.murmurHash(Arrays.hashCode(key)) % COUNT;
    }

    /** The shard of all that a stage at parallelism 1 keeps. */
    public static int holding(Stage stage) {
        return MathUtils.murmurHash(stage.number()) % COUNT;
    }

    public static int flinkKey(int shard) {
        return KEYS[shard];
    }

    public int ownerOf(int shard) {
        return KeyGroupRangeAssignment.computeOperatorIndexForKeyGroup(COUNT, subtasks, shard);
    }

    public boolean owns(int shard) {
        return ownerOf(shard) == subtask;
    }

    public List<Integer> owned() {
        return IntStream.range(0, COUNT).filter(this::owns).boxed().toList();
    }

    /** A key that Flink routes to a subtask. */
    public int addressOf(int receiver) {
        return flinkKey(KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(COUNT, subtasks, receiver)
                .getStartKeyGroup());
    }
}
