package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.output.TerminalText;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/**
 * A command's surroundings. Results go to {@code out}, and all else to {@code err}.
 *
 * @param stop completes when the user asks the command to end, as with Ctrl-C
 */
record Console(InputStream in, OutputStream out, PrintStream err, CompletableFuture<Boolean> stop) {
    /** A store survives any kill, so a stop that takes longer than this is simply cut short. */
    private static final long STOP_SECONDS = 20;

    private static final int INTERRUPTED_STATUS = 130;

    static Console ofProcess() {
        return new Console(
                System.in,
                new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16),
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
                new CompletableFuture<>());
    }

    void notice(String sentence) {
        err.println(TerminalText.escapeKeepingLines(sentence));
    }

    void error(LockstepException error) {
        notice("error " + error.report());
    }

    /** A line of a result that comes bit by bit. It may hold data, which must not steer the terminal. */
    void result(String line) {
        try {
            print(TerminalText.escape(line) + "\n");
        } catch (IOException e) {
            throw ErrorCode.STORAGE_FAILED.error("cannot write the output: " + e.getMessage());
        }
    }

    void print(String text) throws IOException {
        out.write(text.getBytes(UTF_8));
        out.flush();
    }

    /** Runs a command and ends the process with its status. A signal lets a command that listens for it end cleanly. */
    void exitProcessAfter(IntSupplier command) {
        CompletableFuture<Integer> status = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            boolean listens = stop.getNumberOfDependents() > 0;
            if (!status.isDone() && listens) {
                stop.complete(true);
                Runtime.getRuntime()
                        .halt(status.completeOnTimeout(INTERRUPTED_STATUS, STOP_SECONDS, TimeUnit.SECONDS)
                                .join());
            }
        }));
        status.complete(command.getAsInt());
        System.exit(status.join());
    }

    /** Has {@code action} run, on another thread, when the user asks the command to end. */
    @SuppressWarnings("FutureReturnValueIgnored") // The command goes on to its own end, and reports from there.
    void onStop(Runnable action) {
        stop.thenRun(action);
    }
}
