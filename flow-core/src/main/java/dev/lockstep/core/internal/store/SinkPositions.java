package dev.lockstep.core.internal.store;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.file.AtomicFile;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.row.ByteSink;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * How far each sink is known to have got in each view, so that retention spares the rest, also while the sink is away. The
 * destinations hold the true positions. These are saved now and then, and may be behind.
 */
public final class SinkPositions {
    private final AtomicFile file;
    private final Map<String, Map<UUID, Long>> revisions = new TreeMap<>();
    private final Map<String, SinkMonitor> attached = new TreeMap<>();
    private boolean unsaved;

    public SinkPositions(Path folder) {
        file = fileIn(folder);
        file.read()
                .ifPresent(in ->
                        revisions.putAll(in.getMap(in::getString, () -> in.getMap(in::getUuid, in::getUnsigned))));
    }

    private static AtomicFile fileIn(Path folder) {
        return new AtomicFile(folder.resolve("sinks"), FileKind.SINKS);
    }

    public static void check(Path folder) {
        fileIn(folder).read();
    }

    /** Registers a sink. From now on, retention keeps every revision that the sink has not taken. */
    public SinkMonitor attach(String sink) {
        SinkMonitor monitor = new SinkMonitor();
        if (attached.putIfAbsent(sink, monitor) != null) {
            throw ErrorCode.BAD_ARGUMENT.error("this sink is attached already").with(Fact.SINK, sink);
        }
        unsaved |= revisions.putIfAbsent(sink, Map.of()) == null;
        save();
        return monitor;
    }

    /** Those of the sinks that are attached, by name. */
    public Map<String, SinkMonitor> monitors() {
        return new TreeMap<>(attached);
    }

    public void detach(String sink) {
        attached.remove(sink);
    }

    public void advance(String sink, Map<UUID, Long> delivered) {
        unsaved |= !delivered.equals(revisions.put(sink, Map.copyOf(delivered)));
    }

    public List<String> sinks() {
        return List.copyOf(revisions.keySet());
    }

    /** The revision after which a sink goes on in a view. */
    public long revision(String sink, UUID view) {
        return revisions.getOrDefault(sink, Map.of()).getOrDefault(view, 0L);
    }

    /** Forgets a sink unless it is attached, and says whether it did. */
    public boolean forget(String sink) {
        boolean forgets = !attached.containsKey(sink) && revisions.remove(sink) != null;
        unsaved |= forgets;
        return forgets;
    }

    public void save() {
        if (unsaved) {
            ByteSink out = new ByteSink();
            file.write(out.putList(
                    revisions.entrySet(),
                    sink -> out.putString(sink.getKey())
                            .putList(
                                    new TreeMap<>(sink.getValue()).entrySet(),
                                    view -> out.putUuid(view.getKey()).putUnsigned(view.getValue()))));
            unsaved = false;
        }
    }
}
