package dev.lockstep.cli.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.util.LogbackMDCAdapter;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.output.TerminalText;
import java.io.PrintStream;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.spi.LoggingEventBuilder;

/** Writes records of one level and above to a stream, in one format. Any thread may use it. */
public final class Log {
    /** The logger of Lockstep's own records, and the prefix of its modules' loggers. */
    static final String OWN_LOGGER = "dev.lockstep";

    /** Starts a finding as {@code doctor} prints it. It keeps its lines as an error does, so that its remedy can be pasted. */
    private static final Pattern FINDING = Pattern.compile("error [A-Z_]+: |warning: ");

    private static volatile Optional<Log> ofProcess = Optional.empty();

    private final PrintStream out;
    private final LogLevel threshold;
    private final LogFormat format;
    private @Nullable Logback logback;

    public Log(PrintStream out, LogLevel threshold, LogFormat format) {
        this.out = out;
        this.threshold = threshold;
        this.format = format;
    }

    /** The log that has {@link #captureProcess captured} this process, if one has. */
    static Optional<Log> ofProcess() {
        return ofProcess;
    }

    /** Sends here all else that this process logs. Call it before any library is used, since each asks only once. */
    public void captureProcess() {
        ofProcess = Optional.of(this);
        System.setProperty("java.util.logging.config.class", JdkLogs.class.getName());
        if (format != LogFormat.PLAIN) {
            Thread.setDefaultUncaughtExceptionHandler(
                    (thread, thrown) -> logback().uncaught(thread, thrown));
        }
        if (format == LogFormat.JSON) {
            // A plugin or a library may print past every logger.
            System.setErr(new PrintStream(new LineStream(line -> write(LogLevel.WARN, line)), true, UTF_8));
        }
    }

    public LogFormat format() {
        return format;
    }

    public void write(LogLevel level, String message) {
        if (level.compareTo(threshold) > 0) {
            return;
        }
        if (format == LogFormat.PLAIN
                || (format == LogFormat.TEXT && FINDING.matcher(message).lookingAt())) {
            print(message);
        } else {
            logback().write(level, message);
        }
    }

    /**
     * Writes a catalogued error, at any threshold. Outside JSON it has the lines that docs/reference/errors.md shows, which
     * scripts look for.
     *
     * @param bug the exception whose stack trace to add
     */
    public void error(LockstepException error, @Nullable Throwable bug) {
        if (format == LogFormat.JSON) {
            logback().error(error, bug);
            return;
        }

        print("error " + error.report());
        if (bug != null) {
            bug.printStackTrace(out);
        }
    }

    /**
     * Prints a message with its own line breaks. Among records, which start with a year, none of its lines starts with
     * a digit.
     */
    private void print(String message) {
        String lines = format == LogFormat.TEXT ? message.replaceAll("\n(?=\\d)", "\n  ") : message;
        out.println(TerminalText.escapeKeepingLines(lines));
    }

    private synchronized Logback logback() {
        if (logback == null) {
            logback = new Logback(this);
        }
        return logback;
    }

    /** All that names a class of Logback's, so that verifying {@link Log} loads none. */
    static final class Logback {
        private final Logger logger;

        /** The context is this log's own, so that two commands in one JVM do not share a stream. */
        private Logback(Log log) {
            LoggerContext context = new LoggerContext();
            context.setMDCAdapter(new LogbackMDCAdapter());
            configure(context, log);
            logger = context.getLogger(OWN_LOGGER);
        }

        static void configure(LoggerContext context, Log log) {
            LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
            encoder.setContext(context);
            encoder.setCharset(UTF_8);
            encoder.setLayout(new RecordLayout(log.format));
            encoder.start();

            OutputStreamAppender<ILoggingEvent> appender = new OutputStreamAppender<>();
            appender.setContext(context);
            appender.setEncoder(encoder);
            appender.setOutputStream(log.out);
            appender.addFilter(new RepeatFilter());
            appender.start();

            // The libraries say much at INFO that only someone who is debugging wants to know.
            Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
            root.setLevel(
                    switch (log.threshold) {
                        case ERROR -> Level.ERROR;
                        case WARN, INFO -> Level.WARN;
                        case DEBUG -> Level.INFO;
                    });
            root.addAppender(appender);
            if (log.threshold != LogLevel.DEBUG) {
                LibraryRecords.FALSE_ALARMS.forEach(
                        name -> context.getLogger(name).setLevel(Level.OFF));
            }
            context.getLogger(OWN_LOGGER).setLevel(Level.toLevel(log.threshold.name()));
        }

        private void write(LogLevel level, String message) {
            logger.atLevel(org.slf4j.event.Level.valueOf(level.name())).log(message);
        }

        private void error(LockstepException error, @Nullable Throwable bug) {
            LoggingEventBuilder record = logger.atError().setCause(bug).addKeyValue("code", error.code());
            for (var fact : error.facts().entrySet()) {
                record = record.addKeyValue(fact.getKey().label(), fact.getValue());
            }
            record.addKeyValue("next", error.nextAction()).log(error.plainMessage());
        }

        private void uncaught(Thread thread, Throwable thrown) {
            logger.atError().setCause(thrown).log("The thread " + thread.getName() + " ended with an exception.");
        }
    }
}
