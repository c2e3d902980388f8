package dev.lockstep.format.internal.file;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileLockInterruptionException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Operations on folders and whole files, which fail with catalogued errors. */
public final class Disk {
    private static final String DRAFT = ".draft";

    private Disk() {}

    /** An operation on the file system. */
    @FunctionalInterface
    public interface Operation<T extends @Nullable Object> {
        T run() throws IOException;
    }

    public static <T extends @Nullable Object> T attempt(Path path, Operation<T> operation) {
        try {
            return operation.run();
        } catch (IOException e) {
            throw failed(path, e);
        }
    }

    public static LockstepException failed(Path path, IOException cause) {
        if (isInterrupt(cause)) {
            Thread.currentThread().interrupt();
            return ErrorCode.INTERRUPTED.error("the thread was interrupted", cause);
        }
        // Java has no exception of its own for a full disk.
        boolean isFull = reason(cause).matches("(?i)no space left.*|disk quota exceeded");
        return (isFull ? ErrorCode.DISK_FULL : ErrorCode.STORAGE_FAILED)
                .error("cannot use a file: " + reason(cause), cause)
                .with(Fact.FILE, path);
    }

    /** An interrupt closes the channel in use, so later calls on it fail as closed. */
    private static boolean isInterrupt(IOException error) {
        return error instanceof ClosedByInterruptException
                || error instanceof FileLockInterruptionException
                || error instanceof InterruptedIOException
                || (error instanceof ClosedChannelException
                        && Thread.currentThread().isInterrupted());
    }

    /** Why an operation failed, in plain words and without the path. */
    public static String reason(IOException error) {
        if (error instanceof NoSuchFileException) {
            return "there is no such file";
        } else if (error instanceof AccessDeniedException) {
            return "permission denied";
        }
        String reason = error instanceof FileSystemException refusal ? refusal.getReason() : error.getMessage();
        return reason == null ? error.getClass().getSimpleName() : reason;
    }

    public static LockstepException damaged(Path path, String why) {
        return ErrorCode.STORE_DAMAGED.error("a file is damaged: " + why).with(Fact.FILE, path);
    }

    /** Creates a folder and any missing parents, so that they survive a power cut. Each is shared if its parent is. */
    public static void createFolder(Path folder) {
        createFolder(folder, Permissions::inherit);
    }

    /** Creates a folder durably that only its owner may use, even if its parent is shared. */
    public static void createPrivateFolder(Path folder) {
        createFolder(folder, unused -> {});
    }

    private static void createFolder(Path folder, Consumer<Path> grant) {
        Path parent = folder.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createFolder(parent);
            attempt(folder, () -> Files.createDirectories(folder, Permissions.ofNewFolder(folder)));
            Permissions.inheritOwner(folder);
            grant.accept(folder);
            syncFolder(parent);
        }
    }

    /**
     * Creates the top folder of a store or a backup, which is its creator's alone. The missing folders above it hold no data,
     * and a group of readers must be able to pass through them. Not durable.
     */
    public static void createTopFolder(Path folder) {
        Path parent = folder.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            if (!Files.isDirectory(parent)) {
                createTopFolder(parent);
                Permissions.makePassable(parent);
            }
            attempt(folder, () -> Files.createDirectories(folder, Permissions.ofNewFolder(folder)));
        }
    }

    /** Makes the creation, renaming and removal of a folder's files durable. */
    public static void syncFolder(Path folder) {
        // A store in memory has nothing to make durable, and cannot open a folder.
        if (folder.getFileSystem().provider().getScheme().equals("jimfs")) {
            return;
        }
        try (StoreFile entries = StoreFile.read(folder)) {
            entries.sync();
        }
    }

    /** Syncs a folder and all folders beneath it, which a killed process may have left unsynced. */
    public static void syncFolders(Path root) {
        list(root).stream()
                .filter(entry -> Files.isDirectory(entry) && Files.isReadable(entry))
                .forEach(Disk::syncFolders);
        syncFolder(root);
    }

    /** The length of a file, or 0 if it does not exist. */
    public static long size(Path file) {
        return Files.exists(file) ? attempt(file, () -> Files.size(file)) : 0;
    }

    /** Gives a file that no longer changes a second name in another folder, or else copies it there. Not durable. */
    public static void linkInto(Path folder, Path file) {
        Path link = folder.resolve(file.getFileName());
        attempt(link, () -> {
            Files.createDirectories(folder, Permissions.ofNewFolder(folder));
            try {
                return Files.createLink(link, file);
            } catch (FileSystemException | UnsupportedOperationException e) {
                return Files.copy(file, link);
            }
        });
    }

    /** Applies {@link #linkInto} to all that a folder holds. */
    public static void linkFolder(Path folder, Path copy) {
        for (Path entry : list(folder)) {
            if (Files.isDirectory(entry)) {
                linkFolder(entry, copy.resolve(entry.getFileName()));
            } else {
                linkInto(copy, entry);
            }
        }
    }

    /** The entries of a folder in order of name, and none if it does not exist. */
    public static List<Path> list(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            throw failed(folder, e);
        }
    }

    /** Gives a finished and synced file its lasting name, durably and in one step. */
    public static void publish(Path finished, Path name) {
        attempt(name, () -> Files.move(finished, name, StandardCopyOption.ATOMIC_MOVE));
        syncFolder(requireNonNull(name.toAbsolutePath().getParent()));
    }

    /** Where a file is written until it is whole. */
    public static Path draftOf(Path file) {
        return file.resolveSibling(file.getFileName() + DRAFT);
    }

    public static boolean isDraft(Path file) {
        return file.toString().endsWith(DRAFT);
    }

    /** Removes a file, or a folder with all that it holds, if it exists. */
    public static void delete(Path path) {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            list(path).forEach(Disk::delete);
        }
        attempt(path, () -> Files.deleteIfExists(path));
    }
}
