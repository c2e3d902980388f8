package dev.lockstep.revisions.internal;

import java.nio.file.Path;
import java.util.List;

/** Wakes one reader when the files that it follows may have changed. A signal while nobody waits is kept for the next wait. */
public interface PublishWatch extends AutoCloseable {
    /** Waits for a signal, and may return without one. It returns at once if it has only now begun to watch a folder. */
    void await(List<Path> folders, long nanos) throws InterruptedException;

    @Override
    void close();
}
