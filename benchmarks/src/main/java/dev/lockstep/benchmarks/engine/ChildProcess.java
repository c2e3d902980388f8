package dev.lockstep.benchmarks.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs a command with its streams in files, so that this process does no work while the child is measured. */
public final class ChildProcess {
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final int QUOTED_LOG_LINES = 20;

    private ChildProcess() {}

    /** Returns NAME.out, the standard output. NAME.log beside it has the standard error, and NAME.command the call. */
    public static Path run(List<String> command, Path folder, String name) throws IOException {
        Path output = folder.resolve(name + ".out");
        Path log = folder.resolve(name + ".log");
        Path call = Files.write(folder.resolve(name + ".command"), command);
        Process child = new ProcessBuilder(command)
                .redirectOutput(output.toFile())
                .redirectError(log.toFile())
                .start();
        int status = await(child);
        if (status != 0) {
            List<String> head = new String(Files.readAllBytes(log), UTF_8)
                    .lines()
                    .limit(QUOTED_LOG_LINES)
                    .toList();
            throw new IOException("The command in %s ended with status %d. %s begins:%n%s"
                    .formatted(call, status, log.getFileName(), String.join("\n", head)));
        }
        return output;
    }

    private static int await(Process child) throws IOException {
        // An engine that outlived a stopped benchmark would take a core from the next one.
        Thread stopChild = new Thread(() -> stop(child));
        Runtime.getRuntime().addShutdownHook(stopChild);
        try {
            child.getOutputStream().close();
            return child.waitFor();
        } catch (InterruptedException e) {
            stop(child);
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for process " + child.pid());
        } finally {
            forget(stopChild);
        }
    }

    private static void stop(Process child) {
        child.descendants().forEach(ProcessHandle::destroy);
        child.destroy();
    }

    private static void forget(Thread shutdownHook) throws InterruptedIOException {
        try {
            Runtime.getRuntime().removeShutdownHook(shutdownHook);
        } catch (IllegalStateException shuttingDown) {
            throw new InterruptedIOException("Stopped before the run ended.");
        }
    }
}
