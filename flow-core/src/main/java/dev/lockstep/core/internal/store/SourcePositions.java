package dev.lockstep.core.internal.store;

import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.file.AtomicFile;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.row.ByteSink;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/**
 * The positions from which the sources resume. A version carries their positions in the log. One that has moved without a version, as with a
 * heartbeat, is kept in a file of its own until the next version takes it along.
 */
public final class SourcePositions {
    private final AtomicFile file;
    private final Map<String, String> moved = new TreeMap<>();
    private long version;
    private boolean unsaved;

    public SourcePositions(Path folder) {
        file = new AtomicFile(folder.resolve("position"), FileKind.POSITION);
        file.read().ifPresent(in -> {
            version = in.getUnsigned();
            moved.putAll(in.getMap(in::getString, in::getString));
        });
    }

    /** A version that was durable when the file was saved. */
    long version() {
        return version;
    }

    /** The last commit, with the positions as they are now. */
    public Commit current(Commit last) {
        if (version != last.version() || moved.isEmpty()) {
            return last;
        }
        Map<String, String> positions = new TreeMap<>(last.positions());
        positions.putAll(moved);
        return new Commit(last.version(), last.source(), last.transaction(), last.time(), last.now(), positions);
    }

    public void advance(Commit last, String source, String position) {
        if (version != last.version()) {
            moved.clear();
            version = last.version();
        }
        moved.put(source, position);
        unsaved = true;
    }

    /** Saves the positions that have moved without a version. The log must be synced up to {@code last}. */
    public void save(Commit last) {
        if (unsaved && version == last.version()) {
            ByteSink out = new ByteSink().putUnsigned(version);
            file.write(out.putList(
                    moved.entrySet(),
                    position -> out.putString(position.getKey()).putString(position.getValue())));
        }
        unsaved = false;
    }
}
