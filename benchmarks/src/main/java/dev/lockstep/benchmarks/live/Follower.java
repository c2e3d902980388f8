package dev.lockstep.benchmarks.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A process that runs beside a measurement, until it is closed. */
final class Follower implements AutoCloseable {
    private final Process process;
    private final BufferedReader output;
    private final Path log;

    /** @param log takes its standard error */
    Follower(List<String> command, Path log) throws IOException {
        this.log = log;
        process = new ProcessBuilder(command).redirectError(log.toFile()).start();
        output = process.inputReader(UTF_8);
    }

    /** Reads its output up to the next line that has some text. */
    void awaitLineWith(String text) throws IOException {
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.contains(text)) {
                return;
            }
        }
        throw stopped();
    }

    void requireRunning() throws IOException {
        if (!process.isAlive()) {
            throw stopped();
        }
    }

    Duration cpu() throws IOException {
        return process.info().totalCpuDuration().orElseThrow(this::stopped);
    }

    private IOException stopped() {
        return new IOException("A follower has stopped; see " + log);
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
