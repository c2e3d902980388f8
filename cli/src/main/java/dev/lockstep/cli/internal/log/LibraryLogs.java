package dev.lockstep.cli.internal.log;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.core.spi.ContextAwareBase;

/**
 * Sends what is logged through SLF4J to the process's {@link Log}. Logback finds this class through ServiceLoader when a
 * library first asks for a logger. Without it, Logback would print everything to standard output, among the results.
 */
public final class LibraryLogs extends ContextAwareBase implements Configurator {
    @Override
    public ExecutionStatus configure(LoggerContext libraries) {
        Log.ofProcess()
                .ifPresentOrElse(
                        log -> Log.Logback.configure(libraries, log),
                        () -> libraries.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.OFF));
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }
}
