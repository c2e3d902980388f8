package dev.lockstep.benchmarks.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A store in a folder, and the command line on it.
 *
 * @param jvmOptions go on top of the launcher's own
 */
public record LockstepStore(String executable, List<String> jvmOptions, Path folder) {
    private static final ObjectMapper JSON = new ObjectMapper();

    public Path path() {
        return folder.resolve("store");
    }

    /** The command that follows a source with a flow. */
    public List<String> run(String flow, String source, String... options) throws IOException {
        String file = Files.writeString(folder.resolve("flow.sql"), flow).toString();
        List<String> launcher =
                jvmOptions.isEmpty() ? List.of() : List.of("env", "LOCKSTEP_JAVA_OPTS=" + String.join(" ", jvmOptions));
        return Stream.concat(
                        launcher.stream(),
                        command(Stream.concat(Stream.of("run", file, "--source", source), Stream.of(options))).stream())
                .toList();
    }

    /** The command that prints a view's deltas from its next revision on. */
    public List<String> followDeltas(String view, long after) {
        return command(Stream.of("deltas", view, "--follow", "--format", "json", "--after", Long.toString(after)));
    }

    public LockstepStore withJvmOption(String option) {
        return new LockstepStore(
                executable,
                Stream.concat(jvmOptions.stream(), Stream.of(option)).toList(),
                folder);
    }

    private List<String> command(Stream<String> arguments) {
        return Stream.of(Stream.of(executable), arguments, Stream.of("--store", path().toString()))
                .flatMap(words -> words)
                .toList();
    }

    /** Calls a command, which must succeed, and gives the file with its output. */
    public Path call(String... arguments) throws IOException {
        return ChildProcess.run(command(Stream.of(arguments)), folder, arguments[0]);
    }

    /** A figure counts only if every transaction got a revision of its own. */
    public void requireRevision(String view, long revision) throws IOException {
        Path status = call("status", "--format", "json");
        for (String line : Files.readAllLines(status)) {
            JsonNode entry = JSON.readTree(line);
            if (entry.path("view").asText().equals(view)) {
                if (entry.path("revision").asLong(-1) != revision
                        || entry.path("state").asText().equals("failed")) {
                    throw new IOException("Lockstep should have brought %s to revision %d, but reports %s"
                            .formatted(view, revision, line));
                }
                return;
            }
        }
        throw new IOException("Lockstep reports no view " + view + " in " + status);
    }

    /** The size of the tables and the operator state. */
    public long stateBytes() throws IOException {
        try (Stream<Path> files = Files.walk(path().resolve("state"))) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }
}
