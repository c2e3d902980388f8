package dev.lockstep.kafka.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Sorts Kafka's errors into those that stop the sink and those after which it connects again. */
final class KafkaSinkErrors {
    private static final List<Class<?>> FENCES =
            List.of(ProducerFencedException.class, InvalidProducerEpochException.class);
    private static final List<Class<?>> OVERSIZES =
            List.of(RecordTooLargeException.class, RecordBatchTooLargeException.class);
    private static final List<Class<?>> REFUSALS = List.of(
            AuthenticationException.class,
            AuthorizationException.class,
            InvalidConfigurationException.class,
            InvalidRecordException.class,
            InvalidTopicException.class,
            PolicyViolationException.class,
            RecordBatchTooLargeException.class,
            RecordTooLargeException.class,
            UnsupportedVersionException.class);

    private KafkaSinkErrors() {}

    /** @param hasTimedOut whether the transaction is past its timeout, for which a broker gives the same error as for fencing */
    static LockstepException catalogued(RuntimeException error, boolean hasTimedOut) {
        Throwable cause = error;
        while (true) {
            String message = String.valueOf(cause.getMessage());
            if (isAny(FENCES, cause) && !hasTimedOut) {
                return ErrorCode.SINK_FENCED.error("another publisher has connected to these topics", error);
            } else if (cause instanceof InvalidReplicationFactorException) {
                // Too few of the brokers are up.
                return ErrorCode.SINK_UNAVAILABLE.error("Kafka: " + message, error);
            } else if (isAny(REFUSALS, cause) || message.contains("transaction.max.timeout.ms")) {
                return ErrorCode.SINK_REFUSED.error("Kafka: " + message, error);
            } else if (cause.getCause() == null) {
                return ErrorCode.SINK_UNAVAILABLE.error("Kafka: " + message, error);
            }
            cause = cause.getCause();
        }
    }

    static boolean isOversize(Exception error) {
        return isAny(OVERSIZES, error);
    }

    private static boolean isAny(List<Class<?>> types, Throwable error) {
        return types.stream().anyMatch(type -> type.isInstance(error));
    }

    static <T> T await(Future<T> answer) {
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw new KafkaException(e);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
