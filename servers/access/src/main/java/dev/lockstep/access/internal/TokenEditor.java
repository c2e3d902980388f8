package dev.lockstep.access.internal;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.output.JsonLines;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Changes a token file, durably and in one step. Edits run one at a time, so that none undoes another's revocation. */
public record TokenEditor(Path path) {
    /** Gives the new principal's secret, which is stored nowhere. */
    public String create(String name, List<Right> rights) {
        if (!TokenEntry.NAME.matcher(name).matches()) {
            throw refused("a principal's name has up to 64 ASCII letters, digits and _ . @ -");
        }
        String secret = TokenEntry.newSecret();
        edit(tokens -> {
            if (tokens.stream().anyMatch(token -> token.principal().name().equals(name))) {
                throw refused(name + " has a token already; revoke it first, or choose another name");
            }
            tokens.add(new TokenEntry(new Principal(name, rights), TokenEntry.hashOf(secret)));
        });
        return secret;
    }

    public void grant(String name, List<Right> rights) {
        change(
                name,
                old -> new Principal(
                        name,
                        Stream.concat(old.rights().stream(), rights.stream()).toList()));
    }

    /** Refuses to leave a table readable through a wider right, or to take a right that is not there, as by a typo. */
    public void revoke(String name, List<Right> rights) {
        change(name, old -> {
            Principal left = new Principal(
                    name,
                    old.rights().stream()
                            .filter(held -> rights.stream().noneMatch(right -> right.covers(held)))
                            .toList());
            for (Right right : rights) {
                if (left.has(right) || old.rights().stream().noneMatch(right::covers)) {
                    throw refused(right + " is not one of the rights of " + name + ", which are " + old.rights());
                }
            }
            return left;
        });
    }

    public void revoke(String name) {
        edit(tokens -> tokens.remove(indexOf(name, tokens)));
    }

    private void change(String name, UnaryOperator<Principal> change) {
        edit(tokens -> {
            int index = indexOf(name, tokens);
            TokenEntry old = tokens.get(index);
            tokens.set(index, new TokenEntry(change.apply(old.principal()), old.hash()));
        });
    }

    private int indexOf(String name, List<TokenEntry> tokens) {
        int index =
                tokens.stream().map(token -> token.principal().name()).toList().indexOf(name);
        if (index < 0) {
            throw refused("there is no principal " + name);
        }
        return index;
    }

    /** A file lock keeps other processes out, but fails at once if another thread of this one holds it. */
    private void edit(Consumer<List<TokenEntry>> edit) {
        synchronized (TokenEditor.class) {
            editUnderFileLock(edit);
        }
    }

    private void editUnderFileLock(Consumer<List<TokenEntry>> edit) {
        try {
            Path file = Files.exists(path) ? path.toRealPath() : path.toAbsolutePath();
            try (FileChannel turn = FileChannel.open(Path.of(file + ".lock"), CREATE, WRITE);
                    FileLock unused = turn.lock()) {
                List<TokenEntry> tokens = new ArrayList<>(
                        Files.exists(file) ? TokenFile.open(file).tokens() : List.of());
                edit.accept(tokens);
                replace(file, tokens);
            }
        } catch (IOException e) {
            throw Disk.failed(path, e);
        }
    }

    private static void replace(Path file, List<TokenEntry> tokens) throws IOException {
        // createTempFile makes a file that only its owner can read, which a new token file keeps.
        Path draft = Files.createTempFile(file.resolveSibling("."), "tokens", null);
        try (FileChannel channel = FileChannel.open(draft, WRITE);
                JsonGenerator json = JsonLines.generator(Channels.newOutputStream(channel))) {
            for (TokenEntry token : tokens) {
                token.write(json);
            }
            json.flush();
            keepOwnership(file, draft);
            channel.force(true);
            Disk.publish(draft, file);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** An edit by root must not lock out the engine's user. */
    private static void keepOwnership(Path file, Path draft) throws IOException {
        PosixFileAttributeView next = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
        if (next != null && Files.exists(file)) {
            PosixFileAttributes old = Files.readAttributes(file, PosixFileAttributes.class);
            next.setPermissions(old.permissions());
            next.setGroup(old.group());
            next.setOwner(old.owner());
        }
    }

    private LockstepException refused(String message) {
        return ErrorCode.BAD_ARGUMENT.error(message).with(Fact.FILE, path);
    }
}
