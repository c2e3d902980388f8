package dev.lockstep.core.internal.store;

import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.file.Document;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.row.ByteSink;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where the source goes on. A version carries its position in the log. A position that moved without a version, as with
 * a heartbeat, is kept in a file of its own and counts only until the next version.
 */
public final class SourcePosition {
    private final Document file;
    private long version;
    private @Nullable String position;
    private boolean unsaved;

    public SourcePosition(Path folder) {
        file = new Document(folder.resolve("position"), FileKind.POSITION);
        file.read().ifPresent(in -> {
            version = in.getUnsigned();
            position = in.getString();
        });
    }

    /** A version that was durable when the position was saved. */
    long version() {
        return version;
    }

    public Optional<String> after(Commit last) {
        return position != null && version == last.version()
                ? Optional.of(position)
                : last.sourceVector().stream().findFirst();
    }

    public void advance(Commit last, String newPosition) {
        version = last.version();
        position = newPosition;
        unsaved = true;
    }

    /** The log must be synced up to {@code last}. */
    public void save(Commit last) {
        if (unsaved && position != null && version == last.version()) {
            file.write(new ByteSink().putUnsigned(version).putString(position));
        }
        unsaved = false;
    }
}
