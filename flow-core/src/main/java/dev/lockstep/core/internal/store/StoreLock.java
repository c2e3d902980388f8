package dev.lockstep.core.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.Permissions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Admits one engine to a store. The operating system lets go of it when the process ends, however it ends. */
public final class StoreLock implements AutoCloseable {
    static final String FILE_NAME = "lock";

    /** Closing any channel of a file drops the whole process's lock on it, so a second one is never opened. */
    private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final FileChannel channel;

    StoreLock(Path folder) {
        path = Disk.attempt(folder, folder::toRealPath).resolve(FILE_NAME);
        if (!HELD_HERE.add(path)) {
            throw locked("this process");
        }
        try {
            channel = Disk.attempt(path, this::acquire);
        } catch (RuntimeException | Error e) {
            HELD_HERE.remove(path);
            throw e;
        }
    }

    private FileChannel acquire() throws IOException {
        FileChannel file = FileChannel.open(path, Set.of(CREATE, READ, WRITE), Permissions.ofNewFile(path));
        boolean held = false;
        try {
            if (file.tryLock() == null) {
                throw locked(Files.readString(path).strip());
            }
            Permissions.inheritOwner(path);
            // The text has a fixed width and overwrites the last holder's, so it needs no new space on a full disk.
            ByteBuffer holder = UTF_8.encode(String.format(
                    Locale.ROOT, "process %-20d%n", ProcessHandle.current().pid()));
            file.write(holder, 0);
            held = true;
            return file;
        } finally {
            if (!held) {
                file.close();
            }
        }
    }

    private LockstepException locked(String holder) {
        return ErrorCode.STORE_LOCKED.error("the store is held by " + holder).with(Fact.FILE, path.getParent());
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw Disk.failed(path, e);
        } finally {
            HELD_HERE.remove(path);
        }
    }
}
