package dev.lockstep.cli.internal.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.cli.internal.log.Log;
import dev.lockstep.cli.internal.log.LogFormat;
import dev.lockstep.cli.internal.log.LogLevel;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.output.TerminalText;
import dev.lockstep.spi.Notices;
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

/** A command's streams and its stop signal. Results go to {@code out}, and the log goes to {@code err}. */
public final class Console {
    /** A store survives any kill, so a stop that takes longer than this is simply cut short. */
    private static final long STOP_SECONDS = 20;

    private static final int INTERRUPTED_STATUS = 130;

    private final InputStream in;
    private final OutputStream out;
    private final PrintStream err;
    private final CompletableFuture<Boolean> stop;
    private boolean ownsProcess;
    private volatile Log log;

    /** @param stop completes when the user asks the command to end, as with Ctrl-C */
    public Console(InputStream in, OutputStream out, PrintStream err, CompletableFuture<Boolean> stop) {
        this.in = in;
        this.out = out;
        this.err = err;
        this.stop = stop;
        this.log = new Log(err, LogLevel.INFO, LogFormat.PLAIN);
    }

    public static Console ofProcess() {
        Console console = new Console(
                System.in,
                new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16),
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
                new CompletableFuture<>());
        console.ownsProcess = true;
        return console;
    }

    public InputStream in() {
        return in;
    }

    public OutputStream out() {
        return out;
    }

    public PrintStream err() {
        return err;
    }

    public Log log() {
        return log;
    }

    /** A console that has the process to itself takes the libraries' logs too. */
    public void logWith(LogLevel threshold, LogFormat format) {
        log = new Log(err, threshold, format);
        if (ownsProcess) {
            log.captureProcess();
        }
    }

    public void notice(String sentence) {
        log.write(LogLevel.INFO, sentence);
    }

    public void warn(String sentence) {
        log.write(LogLevel.WARN, sentence);
    }

    /** For the engine and its connectors. Unlike {@code console::notice}, it keeps their levels. */
    public Notices notices() {
        return new Notices() {
            @Override
            public void accept(String sentence) {
                notice(sentence);
            }

            @Override
            public void warn(String sentence) {
                Console.this.warn(sentence);
            }
        };
    }

    public void error(LockstepException error) {
        log.error(error, null);
    }

    /** A line of a result that comes bit by bit. It may hold data, which must not steer the terminal. */
    public void result(String line) {
        try {
            print(TerminalText.escape(line) + "\n");
        } catch (IOException e) {
            throw ErrorCode.STORAGE_FAILED.error("cannot write the output: " + e.getMessage());
        }
    }

    public void print(String text) throws IOException {
        out.write(text.getBytes(UTF_8));
        out.flush();
    }

    /** Runs a command and ends the process with its status. A signal lets a command that listens for it end cleanly. */
    public void exitProcessAfter(IntSupplier command) {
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
    public void onStop(Runnable action) {
        stop.thenRun(action);
    }
}
