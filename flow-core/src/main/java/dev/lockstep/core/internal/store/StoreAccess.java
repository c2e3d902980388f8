package dev.lockstep.core.internal.store;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.Permissions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.GroupPrincipal;
import java.util.List;
import java.util.Optional;

/**
 * Keeps a store private. Its folder's own rights are the setting: either the owner's alone, or shared with one group, which
 * may then read the revisions and the catalog but never the log, the tables or the operators' state.
 */
public record StoreAccess(Path folder) {
    /** The name of no group. */
    public static final String NOBODY = "none";

    private static final List<String> OWNERS_ALONE = List.of("log", "state", "scratch", "control");

    /** Closes a store that others can use, as those of earlier releases are, and says whether it was open. */
    public boolean closeIfOpen(boolean evenIfShared) {
        boolean isOpen = Permissions.isOpen(folder)
                || (evenIfShared && Permissions.groupOf(folder).isPresent());
        if (isOpen) {
            close(folder);
        }
        return isOpen;
    }

    /** The folder goes last, so that a crash leaves the work to the next start. */
    private static void close(Path path) {
        entriesOf(path).forEach(StoreAccess::close);
        Permissions.makePrivate(path);
    }

    private static List<Path> entriesOf(Path path) {
        return Files.isDirectory(path) && Files.isReadable(path)
                ? Disk.list(path).stream()
                        .filter(entry -> !Files.isSymbolicLink(entry))
                        .toList()
                : List.of();
    }

    /** Lets a group read the revisions, in place of any other, or with {@link #NOBODY} none. */
    public void shareWith(String groupName) {
        if (groupName.equals(NOBODY)) {
            closeIfOpen(true);
            return;
        }
        GroupPrincipal group = groupNamed(groupName);
        if (!Permissions.groupOf(folder).equals(Optional.of(group))) {
            try {
                share(folder, group);
            } catch (LockstepException e) {
                close(folder);
                throw ErrorCode.BAD_ARGUMENT
                        .error("the store cannot be shared with the group " + groupName
                                + ", of which its owner must be a member: " + e.getMessage())
                        .with(Fact.FILE, folder);
            }
        }
    }

    private void share(Path path, GroupPrincipal group) {
        for (Path entry : entriesOf(path)) {
            if (!path.equals(folder)
                    || (new StoreFolder(folder).isData(entry)
                            && !OWNERS_ALONE.contains(entry.getFileName().toString()))) {
                share(entry, group);
            }
        }
        Permissions.share(path, group);
    }

    private GroupPrincipal groupNamed(String name) {
        try {
            return folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByGroupName(name);
        } catch (IOException | UnsupportedOperationException e) {
            throw ErrorCode.BAD_ARGUMENT.error("this machine has no group " + name);
        }
    }
}
