package dev.lockstep.operators.internal;

import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.operators.internal.block.Batch;
import dev.lockstep.operators.internal.block.Block;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Errors as weighted rows. A row that fails is dropped and leaves its error here with its weight, so the error cancels
 * if the row is removed within its version. What is left belongs to a committed state and stops the view, which is why
 * no error outlives a version.
 */
final class Faults {
    private record Net(LockstepException error, long weight) {}

    /** By version, then by text, so that which error is reported does not depend on batching. */
    private final NavigableMap<Long, NavigableMap<String, Net>> faults = new TreeMap<>();

    void add(LockstepException error, long version, long weight) {
        NavigableMap<String, Net> ofVersion = faults.computeIfAbsent(version, unused -> new TreeMap<>());
        ofVersion.merge(
                error.report(),
                new Net(error, weight),
                (old, more) -> old.weight + weight == 0 ? null : new Net(error, old.weight + weight));
        if (ofVersion.isEmpty()) {
            faults.remove(version);
        }
    }

    /** Takes the errors of an expression from the rows that are still {@code live}, which then no longer are. */
    void collect(Batch batch, Block result, String expression, long[] live) {
        for (int row = 0; row < live.length; row++) {
            LockstepException error = result.error(row);
            if (error != null && live[row] == 1) {
                add(error.with(Fact.EXPRESSION, expression), batch.version(row), batch.weight(row));
                live[row] = 0;
            }
        }
    }

    /** The first error up to a version that every operator has finished. */
    Optional<Dataflow.Failure> firstThrough(long version) {
        Map.Entry<Long, NavigableMap<String, Net>> first = faults.firstEntry();
        return first == null || first.getKey() > version
                ? Optional.empty()
                : Optional.of(new Dataflow.Failure(
                        first.getKey(), first.getValue().firstEntry().getValue().error()));
    }
}
