package dev.lockstep.core.internal.store;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.AtomicFile;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.Permissions;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.spi.Notices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.GroupPrincipal;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps a store private. It is its owner's alone, but for one group that the user may name, which can then read the
 * revisions and the catalog, and never the log, the tables or the operators' state.
 */
public record StoreAccess(Path folder) {
    /** The group name that stands for sharing with nobody. */
    public static final String NOBODY = "none";

    /** A backup leaves this file out, so a copy is private until it is shared itself. */
    static final String FILE_NAME = "readers";

    private static final Set<String> SHARED = Set.of("catalog", "caveats", "commits", "views");

    /**
     * Sets the rights again if the folder's are not as they should be, as in the store of an earlier release or after a
     * service manager has reset them.
     */
    public void enforce(Notices notices) {
        Optional<String> name = setting().read().map(ByteSource::getString);
        try {
            if (name.isPresent()) {
                share(groupNamed(name.get()));
                return;
            }
        } catch (LockstepException e) {
            notices.warn("The store cannot be shared with its readers, because " + e.plainMessage() + ".");
        }
        if (Permissions.isOpen(folder) && close(folder)) {
            notices.accept("The store was open to other users, and is now its owner's alone."
                    + " `run --reader-group` lets a group read its revisions.");
        }
    }

    /** Lets a group read the revisions from now on, in place of any other, or with {@link #NOBODY} none. */
    public void shareWith(String name) {
        if (name.equals(NOBODY)) {
            Disk.delete(setting().path());
            Disk.syncFolder(folder);
            close(folder);
            return;
        }
        GroupPrincipal group = groupNamed(name);
        try {
            share(group);
        } catch (LockstepException e) {
            throw ErrorCode.BAD_ARGUMENT
                    .error("the store's owner must be a member of the group " + name + ": " + e.plainMessage())
                    .with(Fact.FILE, folder);
        }
        setting().write(new ByteSink().putString(name));
    }

    private AtomicFile setting() {
        return new AtomicFile(folder.resolve(FILE_NAME), FileKind.READERS);
    }

    /** The folder's own rights change last, here and in {@link #close}, so that the next start redoes what a crash cut short. */
    private void share(GroupPrincipal group) {
        if (!Permissions.groupOf(folder).equals(Optional.of(group))) {
            for (Path entry : entriesOf(folder)) {
                if (SHARED.contains(entry.getFileName().toString())) {
                    share(entry, group);
                } else {
                    close(entry);
                }
            }
            Permissions.share(folder, group);
        }
    }

    private static void share(Path path, GroupPrincipal group) {
        entriesOf(path).forEach(entry -> share(entry, group));
        Permissions.share(path, group);
    }

    private static boolean close(Path path) {
        entriesOf(path).forEach(StoreAccess::close);
        return Permissions.makePrivate(path);
    }

    private static List<Path> entriesOf(Path path) {
        return Files.isDirectory(path) && Files.isReadable(path)
                ? Disk.list(path).stream()
                        .filter(entry -> !Files.isSymbolicLink(entry))
                        .toList()
                : List.of();
    }

    private GroupPrincipal groupNamed(String name) {
        try {
            return folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByGroupName(name);
        } catch (IOException | UnsupportedOperationException e) {
            throw ErrorCode.BAD_ARGUMENT.error("this machine has no group " + name);
        }
    }
}
