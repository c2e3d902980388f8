package dev.lockstep.flink.internal;

import dev.lockstep.format.Position;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.spi.internal.sink.Sink;
import dev.lockstep.spi.internal.sink.SinkFactory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** A sink in this JVM, for jobs of so many views that their topics would take most of a test's time. It never recovers. */
final class Collected implements Sink, SinkFactory {
    private static final Map<UUID, Collected> ALL = new ConcurrentHashMap<>();

    private final Map<String, List<String>> views = new ConcurrentHashMap<>();

    Job.Destination destination() {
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
    public Sink open(UUID store, Consumer<String> notices, Consumer<Runnable> aborts) {
        return this;
    }

    @Override
    public Optional<Position> position(String view) {
        return Optional.empty();
    }

    @Override
    public void replace(VerifiedRevision revision) {
        of(revision.manifest().view()).add(Revisions.of(revision));
    }

    @Override
    public void append(VerifiedDelta delta) {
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
