package dev.lockstep.core.internal.command;

import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.Notices;
import java.util.function.Consumer;

/** Where an engine's or a client's notices go. */
public final class NoticeLog {
    /** The default: the platform's logger {@code dev.lockstep}. */
    public static final Notices PLATFORM = new Levels(
            sentence -> logger().log(System.Logger.Level.INFO, sentence),
            sentence -> logger().log(System.Logger.Level.WARNING, sentence));

    private record Levels(Consumer<String> information, Consumer<String> warnings) implements Notices {
        @Override
        public void accept(String sentence) {
            information.accept(sentence);
        }

        @Override
        public void warn(String sentence) {
            warnings.accept(sentence);
        }
    }

    private NoticeLog() {}

    private static System.Logger logger() {
        return System.getLogger("dev.lockstep");
    }

    /** A listener whose exceptions are logged. Notices come in the middle of the engine's writes, which must not end there. */
    public static Notices guarded(Consumer<String> listener) {
        return new Levels(logging(listener), logging(Notices.of(listener)::warn));
    }

    private static Consumer<String> logging(Consumer<String> listener) {
        return sentence -> {
            try {
                listener.accept(sentence);
            } catch (RuntimeException e) {
                logger().log(System.Logger.Level.WARNING, "The listener of notices threw on: " + sentence, e);
            }
        };
    }

    /** Tells of an error that no caller is there to catch. A notice has no room for a stack trace, so that is logged. */
    public static void reportFailure(Notices notices, String opening, Throwable error) {
        notices.warn(opening + (error instanceof LockstepException known ? known.report() : error));
        if (catalogued(error).code().errorClass() == ErrorClass.BUG) {
            logger().log(System.Logger.Level.ERROR, opening + error, error);
        }
    }

    public static LockstepException catalogued(Throwable error) {
        if (error instanceof LockstepException known) {
            return known;
        }
        return (error instanceof OutOfMemoryError ? ErrorCode.MEMORY_EXHAUSTED : ErrorCode.INTERNAL)
                .error(error.toString(), error);
    }
}
