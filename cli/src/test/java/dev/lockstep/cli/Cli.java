package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.format.error.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** The command as a user calls it, bound to one store, in this process or in one of its own. */
public record Cli(Path folder) {
    public record Result(int status, ByteArrayOutputStream bytes, String err) {
        public String out() {
            return bytes.toString(UTF_8);
        }

        public Result succeeded() {
            assertThat(status).as(err).isZero();
            return this;
        }

        public Result failedWith(ErrorCode code) {
            assertThat(err).contains("error " + code + ":");
            assertThat(status).as(err).isEqualTo(code.errorClass().exitStatus());
            return this;
        }
    }

    public Path flow() {
        return folder.resolve("flow.sql");
    }

    public Path store() {
        return folder.resolve("store");
    }

    public Cli withFlow(String sql) throws IOException {
        Files.writeString(flow(), sql);
        return this;
    }

    public Result call(Object... arguments) {
        return callWithInput("", arguments);
    }

    public Result callWithInput(String input, Object... arguments) {
        return execute(input, new CompletableFuture<>(), arguments);
    }

    /** A command on a thread of its own. Closing it stops it. */
    public record Background(CompletableFuture<Boolean> signal, CompletableFuture<Result> result)
            implements AutoCloseable {
        /** Does what Ctrl-C does. */
        public Result stop() {
            signal.complete(true);
            return end();
        }

        public Result end() {
            patiently().until(result::isDone);
            return result.join();
        }

        @Override
        public void close() {
            stop();
        }
    }

    public static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(5));
    }

    public Background inBackground(Object... arguments) {
        CompletableFuture<Boolean> signal = new CompletableFuture<>();
        return new Background(
                signal,
                CompletableFuture.supplyAsync(() -> execute("", signal, arguments), task -> new Thread(task).start()));
    }

    /** Runs the flow in the background, and returns once it takes commands. */
    public Background follow(Object source, Object... options) {
        Background engine = inBackground(Stream.concat(Stream.of("run", flow(), "--source", source), Stream.of(options))
                .toArray());
        patiently().until(() -> engine.result().isDone() || takesCommands());
        assertThat(engine.result()).isNotDone();
        return engine;
    }

    public boolean takesCommands() {
        return Files.exists(store().resolve("control/socket"));
    }

    /** The view's line of {@code status}, which is empty until there is one. */
    public Map<String, Object> status(String view) {
        return call("status", "--format", "json")
                .out()
                .lines()
                .map(Json::object)
                .filter(line -> view.equals(line.get("view")))
                .findAny()
                .orElse(Map.of());
    }

    public void awaitRevision(String view, int revision) {
        patiently().until(() -> status(view).get("revision") instanceof Integer newest && newest >= revision);
    }

    public void awaitMoreRevisions(String view, int count) {
        awaitRevision(view, 0);
        awaitRevision(view, (Integer) status(view).get("revision") + count);
    }

    private Result execute(String input, CompletableFuture<Boolean> stop, Object... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Console console = new Console(
                new ByteArrayInputStream(input.getBytes(UTF_8)), out, new PrintStream(err, true, UTF_8), stop);
        int status = Lockstep.execute(console, words(arguments).toArray(String[]::new));
        return new Result(status, out, err.toString(UTF_8));
    }

    /** Starts a process whose output and errors go to the files {@code name.out} and {@code name.err}. */
    public Process start(String name, Object... arguments) throws IOException {
        return start(List.of(), name, arguments);
    }

    public Process startWithHeap(String size, String name, Object... arguments) throws IOException {
        return start(List.of("-Xmx" + size), name, arguments);
    }

    private Process start(List<String> flags, String name, Object[] arguments) throws IOException {
        Stream<String> java = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Lockstep.class.getName());
        List<String> command =
                new ArrayList<>(Stream.concat(java, words(arguments)).toList());
        command.addAll(1, flags);
        return new ProcessBuilder(command)
                .redirectOutput(folder.resolve(name + ".out").toFile())
                .redirectError(folder.resolve(name + ".err").toFile())
                .start();
    }

    private Stream<String> words(Object... arguments) {
        return Stream.concat(Stream.of(arguments), Stream.of("--store", store()))
                .map(Object::toString);
    }

    public void catchUp(Object source, Object... options) {
        call(Stream.concat(Stream.of("run", flow(), "--source", source, "--until-idle"), Stream.of(options))
                        .toArray())
                .succeeded();
    }

    public List<Map<String, Object>> jsonLines(Object... arguments) {
        Object[] withFormat = Stream.concat(Stream.of(arguments), Stream.of("--format", "json"))
                .toArray();
        return call(withFormat).succeeded().out().lines().map(Json::object).toList();
    }

    public List<Revision> revisions(String view) {
        return Revision.of(jsonLines("deltas", view));
    }
}
