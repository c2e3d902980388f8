package dev.lockstep.revisions.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Wakes a reader through the operating system's file watch. It also polls, for systems that cannot watch a folder or are slow to. */
public final class FolderWatch implements PublishWatch {
    private static final long WATCHED_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long UNWATCHED_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Map<Path, WatchKey> watched = new HashMap<>();
    private @Nullable WatchService service;

    @Override
    public void await(List<Path> folders, long nanos) throws InterruptedException {
        watched.entrySet().removeIf(watch -> isObsolete(watch.getValue(), folders.contains(watch.getKey())));
        int before = watched.size();
        folders.stream()
                .filter(folder -> !watched.containsKey(folder) && Files.isDirectory(folder))
                .forEach(this::watch);
        if (watched.size() > before) {
            return;
        }
        long limit = Math.min(nanos, watched.size() == folders.size() ? WATCHED_NANOS : UNWATCHED_NANOS);
        if (service == null) {
            TimeUnit.NANOSECONDS.sleep(limit);
            return;
        }
        for (WatchKey key = service.poll(limit, TimeUnit.NANOSECONDS); key != null; key = service.poll()) {
            key.pollEvents();
            key.reset();
        }
    }

    private static boolean isObsolete(WatchKey key, boolean isWanted) {
        if (!isWanted) {
            key.cancel();
        }
        return !key.isValid();
    }

    private void watch(Path folder) {
        try {
            if (service == null) {
                service = folder.getFileSystem().newWatchService();
            }
            watched.put(
                    folder,
                    folder.register(
                            service, StandardWatchEventKinds.ENTRY_CREATE, StandardWatchEventKinds.ENTRY_MODIFY));
        } catch (IOException | UnsupportedOperationException e) {
            // The system's limit on watches is reached, or the folder has just gone.
        }
    }

    @Override
    public void close() {
        try {
            if (service != null) {
                service.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
