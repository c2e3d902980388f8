package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An installation of MariaDB or MySQL. */
record MySqlPrograms(List<Path> folders) {
    /** The folder that LOCKSTEP_MYSQL_BIN names, or else the PATH and the places where packages put servers. */
    static MySqlPrograms find() {
        String chosen = System.getenv("LOCKSTEP_MYSQL_BIN");
        Stream<String> usual = Stream.concat(
                Pattern.compile(File.pathSeparator)
                        .splitAsStream(System.getenv().getOrDefault("PATH", "")),
                Stream.of("/usr/sbin", "/usr/libexec"));
        return new MySqlPrograms(
                (chosen == null ? usual : Stream.of(chosen)).map(Path::of).toList());
    }

    boolean isMariaDb() {
        return locate("mariadbd").isPresent();
    }

    /** A command of whichever product this is. It reads no option file. */
    List<String> command(String inMariaDb, String inMySql, List<String> arguments) {
        Path program = locate(isMariaDb() ? inMariaDb : inMySql)
                .orElseThrow(() -> new IllegalStateException("The tests need " + inMariaDb
                        + ". Run `apt-get install mariadb-server-core mariadb-client`, or put it on the PATH."));
        return Stream.concat(Stream.of(program.toString(), "--no-defaults"), arguments.stream())
                .toList();
    }

    private Optional<Path> locate(String program) {
        return folders.stream()
                .map(folder -> folder.resolve(program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** Runs a command to its end and gives its output, or fails with its errors. */
    static String run(List<String> command) {
        try {
            Path errors = Files.createTempFile("lockstep-mysql", ".err");
            Process process =
                    new ProcessBuilder(command).redirectError(errors.toFile()).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            int status = process.onExit().join().exitValue();
            String complaints = Files.readString(errors);
            Files.delete(errors);
            if (status != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed:\n" + output + complaints);
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
