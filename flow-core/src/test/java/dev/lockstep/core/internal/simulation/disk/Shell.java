package dev.lockstep.core.internal.simulation.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Short words for the file operations that the disk's tests are told in. */
record Shell(Path root) {
    FileChannel open(String file) throws IOException {
        return FileChannel.open(root.resolve(file), CREATE, READ, WRITE);
    }

    Shell write(String file, long offset, String text) throws IOException {
        try (FileChannel channel = open(file)) {
            channel.write(UTF_8.encode(text), offset);
        }
        return this;
    }

    /** Syncs the content, but not the name. */
    Shell save(String file, String text) throws IOException {
        return write(file, 0, text).sync(file);
    }

    Shell truncate(String file, long size) throws IOException {
        try (FileChannel channel = open(file)) {
            channel.truncate(size);
        }
        return this;
    }

    Shell sync(String path) throws IOException {
        try (FileChannel channel = FileChannel.open(root.resolve(path))) {
            channel.force(false);
        }
        return this;
    }

    Shell mkdir(String folder) throws IOException {
        Files.createDirectory(root.resolve(folder));
        return this;
    }

    Shell move(String source, String target) throws IOException {
        Files.move(root.resolve(source), root.resolve(target), StandardCopyOption.ATOMIC_MOVE);
        return this;
    }

    Shell link(String existing, String link) throws IOException {
        Files.createLink(root.resolve(link), root.resolve(existing));
        return this;
    }

    Shell copy(String source, String target) throws IOException {
        Files.copy(root.resolve(source), root.resolve(target));
        return this;
    }

    Shell delete(String path) throws IOException {
        Files.delete(root.resolve(path));
        return this;
    }

    /** Everything under the root, as "folder/ folder/file=content", with a dot for a zero byte. */
    String tree() throws IOException {
        StringJoiner tree = new StringJoiner(" ");
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.skip(1).sorted().toList()) {
                String suffix = Files.isDirectory(path)
                        ? "/"
                        : "=" + Files.readString(path).replace('\0', '.');
                tree.add(root.relativize(path) + suffix);
            }
        }
        return tree.toString();
    }
}
