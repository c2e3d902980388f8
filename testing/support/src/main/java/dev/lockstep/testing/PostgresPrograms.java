package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An installation of PostgreSQL, and the account that its server runs under. */
record PostgresPrograms(Path folder) {
    private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");
    /** The server refuses to run as root, so root borrows this account. */
    private static final String SERVER_ACCOUNT = "postgres";

    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    /** The folder that LOCKSTEP_POSTGRES_BIN names, or else Debian's newest installation, or the one on the PATH. */
    static PostgresPrograms find() {
        String chosen = System.getenv("LOCKSTEP_POSTGRES_BIN");
        return (chosen == null ? Stream.concat(debianFolders(), pathFolders()) : Stream.of(Path.of(chosen)))
                .filter(folder -> Files.isExecutable(folder.resolve("initdb")))
                .findFirst()
                .map(PostgresPrograms::new)
                .orElseThrow(() -> new IllegalStateException("The tests need the server programs of PostgreSQL 14 or"
                        + " later. Run `apt-get install postgresql`, or put the folder of initdb on the PATH."));
    }

    /** One of the major versions that bin/test installs. */
    static PostgresPrograms ofVersion(int major) {
        Path folder = versionsFolder().resolve(Integer.toString(major)).resolve("bin");
        if (!Files.isExecutable(folder.resolve("initdb"))) {
            throw new IllegalStateException("The test needs PostgreSQL " + major + " in " + folder
                    + ". bin/test installs it, or LOCKSTEP_POSTGRES_VERSIONS names the folder of the versions.");
        }
        return new PostgresPrograms(folder);
    }

    /** Root's home is closed to the server's account. bin/test has the same rule. */
    private static Path versionsFolder() {
        String chosen = System.getenv().getOrDefault("LOCKSTEP_POSTGRES_VERSIONS", "");
        if (!chosen.isEmpty()) {
            return Path.of(chosen);
        }
        Path cache = ROOT ? Path.of("/var/cache") : Path.of(System.getProperty("user.home"), ".cache");
        return cache.resolve("lockstep-tests/postgres");
    }

    private static Stream<Path> debianFolders() {
        return Stream.of(Objects.requireNonNullElse(DEBIAN_VERSIONS.toFile().list(), new String[0]))
                .filter(version -> version.matches("\\d+"))
                .sorted(Comparator.<String>comparingInt(Integer::parseInt).reversed())
                .map(version -> DEBIAN_VERSIONS.resolve(version).resolve("bin"));
    }

    private static Stream<Path> pathFolders() {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv().getOrDefault("PATH", ""))
                .map(Path::of);
    }

    /** The account that servers run under, unless it is the caller's own. */
    static Optional<String> borrowedAccount() {
        return ROOT ? Optional.of(SERVER_ACCOUNT) : Optional.empty();
    }

    /** A new, empty folder that the server may write to. */
    static Path newDataFolder() {
        try {
            Path data = Files.createTempDirectory("lockstep-postgres");
            if (ROOT) {
                var accounts = data.getFileSystem().getUserPrincipalLookupService();
                Files.setOwner(data, accounts.lookupPrincipalByName(SERVER_ACCOUNT));
            }
            return data;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Fills an empty data folder with the files of another. */
    static void copy(Path from, Path to) {
        runCommand(from, List.of("cp", "-Rp", ".", to.toString()));
    }

    /** Runs a program to its end under the server's account, and fails with its output unless it succeeds. */
    void run(String program, String... arguments) {
        runIn(Path.of("/"), program, arguments);
    }

    void runIn(Path directory, String program, String... arguments) {
        List<String> command = new ArrayList<>(ROOT ? List.of("runuser", "-u", SERVER_ACCOUNT, "--") : List.of());
        command.add(folder.resolve(program).toString());
        command.addAll(List.of(arguments));
        runCommand(directory, command);
    }

    private static void runCommand(Path directory, List<String> command) {
        try {
            Process process = new ProcessBuilder(command)
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed:\n" + output);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
