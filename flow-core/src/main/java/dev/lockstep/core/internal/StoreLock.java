package dev.lockstep.core.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Admits one engine to a store. The operating system lets go of it when the process ends, however it ends. */
final class StoreLock implements AutoCloseable {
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
        } catch (RuntimeException e) {
            HELD_HERE.remove(path);
            throw e;
        }
    }

    private FileChannel acquire() throws IOException {
        FileChannel file = FileChannel.open(path, CREATE, READ, WRITE);
        boolean held = false;
        try {
            if (file.tryLock() == null) {
                throw locked(Files.readString(path).strip());
            }
            file.truncate(0)
                    .write(UTF_8.encode("process " + ProcessHandle.current().pid() + "\n"));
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
        Disk.attempt(path, () -> {
            channel.close();
            return HELD_HERE.remove(path);
        });
    }
}
