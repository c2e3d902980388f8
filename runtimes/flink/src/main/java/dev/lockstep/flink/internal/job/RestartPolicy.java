package dev.lockstep.flink.internal.job;

import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.LockstepException;
import java.util.Optional;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FlinkRuntimeException;

/** Tells Flink which errors a restart can mend. */
public final class RestartPolicy {
    private RestartPolicy() {}

    /** An outage restarts the job. Any other error would only come again, so it ends the job at its last checkpoint. */
    public static RuntimeException of(LockstepException error) {
        RuntimeException reported = new FlinkRuntimeException(error.report(), error);
        return error.code().errorClass() == ErrorClass.UNAVAILABLE ? reported : new SuppressRestartsException(reported);
    }

    /**
     * Runs work, and sorts its errors as {@link #of} does. A bug would come again too, so only Flink's own exceptions
     * lead to a restart.
     */
    public static void guard(Runnable work) {
        try {
            work.run();
        } catch (LockstepException e) {
            throw of(e);
        } catch (FlinkRuntimeException e) {
            throw e;
        } catch (RuntimeException e) {
            throw of(LockstepException.ofBug(e));
        }
    }

    /** The error behind a failed job. */
    public static Optional<LockstepException> causeOf(Throwable failure) {
        return ExceptionUtils.findSerializedThrowable(
                failure, LockstepException.class, RestartPolicy.class.getClassLoader());
    }
}
