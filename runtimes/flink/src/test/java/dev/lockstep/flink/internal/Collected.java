package dev.lockstep.flink.internal;

import dev.lockstep.flink.internal.job.JobSpec;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A sink in this JVM, for jobs of so many views that their topics would take most of a test's time. It never recovers. */
final class Collected implements Sink, SinkConnector {
    private static final Map<UUID, Collected> ALL = new ConcurrentHashMap<>();

    private final Map<String, List<String>> views = new ConcurrentHashMap<>();

    JobSpec.Destination destination() {
        UUID id = UUID.randomUUID();
        ALL.put(id, this);
        return () -> ALL.get(id);
    }

    List<String> of(String view) {
        return views.computeIfAbsent(view, unused -> new CopyOnWriteArrayList<>());
    }

    @Override
    public String name() {
        return "a test";
    }

    @Override
    public boolean keepsHistory() {
        return true;
    }

    @Override
    public Sink open(SinkContext context) {
        return this;
    }

    @Override
    public Optional<Position> position(String view) {
        return Optional.empty();
    }

    @Override
    public void replace(RelationalRevision revision) {
        of(revision.manifest().view()).add(Revisions.of(revision));
    }

    @Override
    public void append(Next.Delta delta) {
        of(delta.manifest().view()).add(Revisions.of(delta));
    }

    @Override
    public void fail(String view, LockstepException cause) {
        of(view).add(Revisions.of(cause));
    }

    @Override
    public void retire(String view) {
        of(view).add("retired");
    }

    @Override
    public void commit() {}

    @Override
    public void ping() {}

    @Override
    public void close() {}
}
