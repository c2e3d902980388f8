package dev.lockstep.core.internal.audit;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.StoreFile;
import dev.lockstep.format.internal.row.ByteSink;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A backup is a store's files and a manifest of their SHA-256 digests. A copy in either direction first writes an empty
 * manifest, which keeps engines out and lets a later attempt start over in the same folder.
 */
public final class Backup {
    private static final int BUFFER_BYTES = 1 << 20;

    private Backup() {}

    /** Copies a store that does not change meanwhile, reads the copy back, and gives the number of files. */
    public static int write(Path frozen, Path target) {
        return write(frozen, target, () -> {});
    }

    /**
     * Copies a store whose files may be taken away meanwhile.
     *
     * @param requireIntact throws if they were, which leaves the backup unfinished
     */
    public static int write(Path frozen, Path target, Runnable requireIntact) {
        StoreFolder store = new StoreFolder(frozen);
        Map<String, String> digests = new TreeMap<>();
        begin(target);
        Disk.list(frozen).stream()
                .filter(store::isData)
                .flatMap(Backup::filesUnder)
                .forEach(file -> {
                    String name = frozen.relativize(file).toString();
                    digests.put(name, copy(file, target.resolve(name)));
                });
        requireIntact.run();
        requireDigests(target, digests);
        Disk.syncFolders(target);
        writeManifest(target, digests);
        return digests.size();
    }

    /** Makes a store of a backup, and gives the number of files. */
    public static int restore(Path backup, Path target) {
        Map<String, String> digests = digestsOf(backup);
        requireDigests(backup, digests);
        begin(target);
        digests.keySet().forEach(name -> copy(backup.resolve(name), target.resolve(name)));
        requireDigests(target, digests);
        Disk.syncFolders(target);
        Disk.delete(new StoreFolder(target).backupManifest().path());
        Disk.syncFolder(target);
        return digests.size();
    }

    /** Checks a backup against its manifest, and gives the number of files. */
    static int check(Path backup) {
        Map<String, String> digests = digestsOf(backup);
        requireDigests(backup, digests);
        return digests.size();
    }

    /** Refuses a folder in which a copy would do harm. */
    public static void requireRoom(Path source, Path target) {
        if (target.toAbsolutePath()
                .normalize()
                .startsWith(source.toAbsolutePath().normalize())) {
            throw ErrorCode.BAD_ARGUMENT
                    .error("a copy cannot lie within what it copies")
                    .with(Fact.FILE, target);
        }
        requireEmpty(target);
    }

    private static void requireEmpty(Path target) {
        StoreFolder folder = new StoreFolder(target);
        String draft =
                Disk.draftOf(folder.backupManifest().path()).getFileName().toString();
        if (!folder.isEmptyBut(Set.of(draft))
                && !(folder.isBackup() && readManifest(target).isEmpty())) {
            throw ErrorCode.FOLDER_NOT_EMPTY.error("the folder is not empty").with(Fact.FILE, target);
        }
    }

    private static void begin(Path target) {
        StoreFolder folder = new StoreFolder(target);
        requireEmpty(target);
        folder.createDurably();
        writeManifest(target, Map.of());
        Disk.list(target).stream().filter(folder::isData).forEach(Disk::delete);
    }

    private static Stream<Path> filesUnder(Path entry) {
        if (Files.isDirectory(entry)) {
            return Disk.list(entry).stream().flatMap(Backup::filesUnder);
        }
        return Disk.isDraft(entry) ? Stream.of() : Stream.of(entry);
    }

    private static void writeManifest(Path folder, Map<String, String> digests) {
        ByteSink out = new ByteSink();
        new StoreFolder(folder)
                .backupManifest()
                .write(out.putList(
                        digests.entrySet(), file -> out.putString(file.getKey()).putString(file.getValue())));
    }

    private static Map<String, String> readManifest(Path folder) {
        return new StoreFolder(folder)
                .backupManifest()
                .read()
                .map(in -> in.getMap(in::getString, in::getString))
                .orElse(Map.of());
    }

    private static Map<String, String> digestsOf(Path backup) {
        Map<String, String> digests = Files.isDirectory(backup) ? readManifest(backup) : Map.of();
        if (digests.isEmpty()) {
            throw ErrorCode.STORE_MISSING
                    .error("this is no backup, or one that did not finish")
                    .with(Fact.FILE, backup);
        }
        if (digests.keySet().stream()
                .anyMatch(name -> backup.getFileSystem().getPath(name).isAbsolute() || name.contains(".."))) {
            throw Disk.damaged(new StoreFolder(backup).backupManifest().path(), "it names a file outside the backup");
        }
        return digests;
    }

    private static void requireDigests(Path folder, Map<String, String> digests) {
        digests.forEach((name, digest) -> {
            Path file = folder.resolve(name);
            if (!Files.isRegularFile(file) || !digest.equals(read(file, (bytes, length, offset) -> {}))) {
                throw Disk.damaged(file, "it is missing or does not match the backup's digest");
            }
        });
    }

    private static String copy(Path from, Path to) {
        Disk.createFolder(requireNonNull(to.getParent()));
        try (StoreFile copy = StoreFile.createEmpty(to)) {
            String digest = read(from, (bytes, length, offset) -> copy.write(offset, bytes, length));
            copy.sync();
            return digest;
        }
    }

    @FunctionalInterface
    private interface ChunkConsumer {
        void take(byte[] bytes, int length, long offset);
    }

    private static String read(Path path, ChunkConsumer chunks) {
        MessageDigest digest = sha256();
        try (StoreFile file = StoreFile.read(path)) {
            byte[] buffer = new byte[(int) Math.min(file.size() + 1, BUFFER_BYTES)];
            long offset = 0;
            for (int length; (length = file.read(offset, buffer, 0, buffer.length)) > 0; offset += length) {
                digest.update(buffer, 0, length);
                chunks.take(buffer, length, offset);
            }
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
