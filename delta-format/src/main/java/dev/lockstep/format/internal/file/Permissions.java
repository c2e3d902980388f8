package dev.lockstep.format.internal.file;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.Optional;
import java.util.Set;

/**
 * Who may read what Lockstep creates, whatever the process's umask. A new file or folder is its owner's alone, unless its
 * folder is shared, in which case that folder's group may read it too. What root creates in another user's closed folder
 * becomes that user's. A file system without POSIX rights is left alone.
 */
public final class Permissions {
    private static final Set<PosixFilePermission> PRIVATE_FOLDER = PosixFilePermissions.fromString("rwx------");
    private static final Set<PosixFilePermission> PRIVATE_FILE = PosixFilePermissions.fromString("rw-------");
    private static final Set<PosixFilePermission> SHARED_FOLDER = PosixFilePermissions.fromString("rwxr-x---");
    private static final Set<PosixFilePermission> PASSAGE = PosixFilePermissions.fromString("rwx--x--x");
    private static final Set<PosixFilePermission> SHARED_FILE = PosixFilePermissions.fromString("rw-r-----");

    private Permissions() {}

    private static boolean areKnown(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    public static FileAttribute<?>[] ofNewFile(Path path) {
        return attributes(path, PRIVATE_FILE);
    }

    static FileAttribute<?>[] ofNewFolder(Path path) {
        return attributes(path, PRIVATE_FOLDER);
    }

    private static FileAttribute<?>[] attributes(Path path, Set<PosixFilePermission> permissions) {
        return areKnown(path)
                ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(permissions)}
                : new FileAttribute<?>[0];
    }

    /** Shares something new if its folder is shared. */
    static void inherit(Path path) {
        groupOf(requireNonNull(path.toAbsolutePath().getParent())).ifPresent(group -> share(path, group));
    }

    /**
     * Gives a new file to the owner of its private folder. Otherwise that user could not use a store after a command
     * under sudo.
     */
    public static void inheritOwner(Path path) {
        Optional<UserPrincipal> owner = attributesOf(
                        requireNonNull(path.toAbsolutePath().getParent()))
                .filter(folder -> SHARED_FOLDER.containsAll(folder.permissions()))
                .map(PosixFileAttributes::owner);
        if (owner.isPresent()) {
            PosixFileAttributeView entry =
                    Files.getFileAttributeView(path, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS);
            try {
                if (!entry.getOwner().equals(owner.get())) {
                    entry.setOwner(owner.get());
                }
            } catch (IOException e) {
                // Some file systems, and some containers, let nobody give a file away.
            }
        }
    }

    /** Lets everyone pass through a folder, and only its owner list or change it. */
    static void makePassable(Path folder) {
        if (areKnown(folder)) {
            Disk.attempt(folder, () -> Files.setPosixFilePermissions(folder, PASSAGE));
        }
    }

    /** The group with which a folder is shared. */
    public static Optional<GroupPrincipal> groupOf(Path folder) {
        return attributesOf(folder)
                .filter(attributes -> attributes.permissions().equals(SHARED_FOLDER))
                .map(PosixFileAttributes::group);
    }

    /** Whether anyone may use a folder besides its owner. */
    public static boolean isOpen(Path folder) {
        return attributesOf(folder)
                .map(PosixFileAttributes::permissions)
                .filter(permissions -> !PRIVATE_FOLDER.containsAll(permissions))
                .isPresent();
    }

    private static Optional<PosixFileAttributes> attributesOf(Path path) {
        return areKnown(path)
                ? Optional.of(Disk.attempt(path, () -> Files.readAttributes(path, PosixFileAttributes.class)))
                : Optional.empty();
    }

    public static void share(Path path, GroupPrincipal group) {
        Disk.attempt(path, () -> {
            Files.getFileAttributeView(path, PosixFileAttributeView.class).setGroup(group);
            return Files.setPosixFilePermissions(path, Files.isDirectory(path) ? SHARED_FOLDER : SHARED_FILE);
        });
    }

    /**
     * Closes a path to all but its owner, and returns whether that worked. Only the owner may do it, and the root of a
     * mounted volume often has another.
     */
    public static boolean makePrivate(Path path) {
        try {
            if (areKnown(path)) {
                Files.setPosixFilePermissions(path, Files.isDirectory(path) ? PRIVATE_FOLDER : PRIVATE_FILE);
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
