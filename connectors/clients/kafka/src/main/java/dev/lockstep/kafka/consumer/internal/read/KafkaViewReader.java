package dev.lockstep.kafka.consumer.internal.read;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.kafka.consumer.internal.read.ManifestTopic.Entry;
import dev.lockstep.kafka.consumer.internal.wire.TopicAddress;
import dev.lockstep.kafka.consumer.internal.wire.TopicManifest;
import dev.lockstep.kafka.consumer.internal.wire.TopicManifest.State;
import dev.lockstep.spi.ConnectorOptions;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.jspecify.annotations.Nullable;

/**
 * Follows a view's manifests, and reads for each the records that it points to. A bookmark is a manifest's offset. The
 * reader keeps its place, so asking for one revision after another seeks once.
 */
public final class KafkaViewReader implements ViewReader {
    private static final int ATTEMPTS = 3;
    private static final Duration PAUSE_FOR_TOPIC = Duration.ofMillis(200);

    /** A poll does not notice that the brokers are gone, so a longer wait is broken by requests that do. */
    private static final Duration LONGEST_POLL = Duration.ofSeconds(5);

    private final String view;
    private final TopicAddress address;
    private final KafkaClients clients;

    /** Only follows the manifests, since any other request would wait behind its long fetch. */
    private final KafkaConsumer<byte[], byte[]> waitingConsumer;

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final ManifestTopic manifests;

    /** Absent while the consumer is lent to a search of the manifests. */
    private @Nullable VerifiedChanges changes;

    /** The position after which the manifests are being read, and the last of them that was seen. */
    private @Nullable Position cursor;

    private @Nullable TopicManifest latest;
    private @Nullable VerifiedDelta given;

    public KafkaViewReader(TopicAddress address, String view, ConnectorOptions options) {
        this.view = view;
        this.address = address;
        this.clients = new KafkaClients(address, options);
        try {
            waitingConsumer = clients.waitingConsumer();
            consumer = clients.consumer();
        } catch (KafkaException e) {
            throw catalogued(e);
        }
        manifests = new ManifestTopic(new TopicReader(waitingConsumer, consumer, address.manifestTopic(view), clients));
    }

    private VerifiedChanges changes() {
        if (changes == null) {
            changes = new VerifiedChanges(
                    view, new ChangeTopic(view, new TopicReader(consumer, address.changeTopic(view), clients)));
        }
        return changes;
    }

    private ManifestTopic searchManifests() {
        changes = null;
        return new ManifestTopic(new TopicReader(consumer, address.manifestTopic(view), clients));
    }

    @Override
    public Optional<RelationalRevision> newest(Duration wait) {
        return await(wait, false, () -> complete(last -> last));
    }

    @Override
    public Optional<RelationalRevision> oldest(Duration wait) {
        return await(wait, false, () -> complete(last -> searchManifests().firstBefore(last)));
    }

    private Optional<RelationalRevision> complete(UnaryOperator<Entry> choice) {
        release();
        cursor = null;
        Entry last = lastRevision();
        for (int attempt = 1; last != null; attempt++) {
            Entry chosen = attempt == 1 ? choice.apply(last) : last;
            Optional<VerifiedRevision> revision = changes().revision(chosen);
            if (revision.isPresent()) {
                return Optional.of(revision.get());
            }
            // Compaction may have dropped rows that a later revision replaces. The newest has all of its own.
            last = lastRevision();
            if (last != null && (last.offset() == chosen.offset() || attempt == ATTEMPTS)) {
                throw incomplete(chosen);
            }
        }
        return Optional.empty();
    }

    private @Nullable Entry lastRevision() {
        if (!manifests.exists()) {
            return null;
        }
        Entry last = searchManifests().last().orElse(null);
        // A wait for a revision begins here.
        manifests.seek(last == null ? 0 : last.offset() + 1);
        if (last == null || last.manifest().revision() != null) {
            return last;
        } else if (last.manifest().failure() != null) {
            throw last.manifest().failure();
        } else if (last.manifest().state() == State.RETIRED) {
            throw ErrorCode.VIEW_RETIRED.error("view " + view + " is retired");
        }
        return null;
    }

    private LockstepException incomplete(Entry entry) {
        return ErrorCode.DELTA_TOPIC_INCOMPLETE
                .error("the topic does not hold the rows of the newest revision: records have been deleted, as by"
                        + " retention, or another producer has added some")
                .with(Fact.REVISION, requireNonNull(entry.manifest().revision()).revision())
                .with(Fact.TOPIC, address.changeTopic(view));
    }

    @Override
    public Next next(Position after, Duration wait) {
        // After a delta only a new manifest can give an answer, so a look before the wait would be a needless request.
        boolean waitsFirst = given != null && after.equals(cursor);
        return await(wait, waitsFirst, () -> look(after)).orElseGet(Next.Pending::new);
    }

    private Optional<Next> look(Position after) {
        release();
        if (!manifests.exists()) {
            return Optional.empty();
        }
        boolean isInPlace = after.equals(cursor) || seek(after);
        cursor = null;
        for (Entry entry = manifests.next(); entry != null; entry = manifests.next()) {
            latest = entry.manifest();
            if (latest.continues(after)) {
                return Optional.of(delta(entry));
            }
            // A scan from the start passes earlier histories, which say nothing of the position.
            Optional<Next> reset = isInPlace ? resetBy(latest, after) : Optional.empty();
            if (reset.isPresent()) {
                return reset;
            }
        }
        cursor = after;
        return latest == null ? Optional.empty() : answerAtEnd(latest, after);
    }

    /** Says whether the bookmark could be used. */
    private boolean seek(Position after) {
        long offset = after.bookmark().matches("\\d{1,18}") ? Long.parseLong(after.bookmark()) : Long.MAX_VALUE;
        boolean isUsable = offset < manifests.end();
        manifests.seek(isUsable ? offset : 0);
        latest = null;
        return isUsable;
    }

    private Next delta(Entry entry) {
        VerifiedDelta delta = changes().delta(entry).orElse(null);
        if (delta == null) {
            return new Next.Reset(
                    Next.Reason.COLLECTED, "the topic does not hold the next revision's records as they were sent");
        }
        given = delta;
        cursor = delta.manifest().position();
        return delta;
    }

    private static Optional<Next> answerAtEnd(TopicManifest last, Position after) {
        if (last.state() == State.RETIRED) {
            return Optional.of(new Next.Retired());
        }
        return resetBy(last, after).or(() -> Optional.ofNullable(last.failure()).map(Next.Failed::new));
    }

    /** What a manifest that does not continue a position says against it. */
    private static Optional<Next> resetBy(TopicManifest manifest, Position after) {
        StoredManifest found = manifest.revision();
        if (found == null) {
            return Optional.empty();
        } else if (!found.view().equals(after.identity())) {
            return reset(Next.Reason.REBUILT, "the view has been rebuilt");
        }
        long ahead = found.revision() - after.revision();
        if (ahead > 1 || (ahead == 1 && manifest.chainBefore() == null)) {
            return reset(
                    Next.Reason.COLLECTED, "the delta after revision " + after.revision() + " is not in the topic");
        }
        // The sink may be behind a position that was taken from the store's files, which has no bookmark.
        boolean agrees = ahead < 0
                ? after.bookmark().isEmpty()
                : ahead == 0 && found.totals().chain().toString().equals(after.chain());
        return agrees
                ? Optional.empty()
                : reset(Next.Reason.DIVERGED, "the view's revision " + after.revision() + " is another one");
    }

    private static Optional<Next> reset(Next.Reason reason, String detail) {
        return Optional.of(new Next.Reset(reason, detail));
    }

    private <T> Optional<T> await(Duration wait, boolean waitsFirst, Supplier<Optional<T>> look) {
        long start = System.nanoTime();
        long nanos = TimeUnit.NANOSECONDS.convert(wait);
        try {
            if (waitsFirst) {
                manifests.await(Math.min(nanos, LONGEST_POLL.toNanos()));
            }
            while (true) {
                Optional<T> answer = Optional.empty();
                boolean isUndecided = false;
                try {
                    answer = look.get();
                } catch (TopicReader.Undecided e) {
                    isUndecided = true;
                }
                long left = nanos - (System.nanoTime() - start);
                if (answer.isPresent() || left <= 0) {
                    return answer;
                } else if (isUndecided || waitingConsumer.assignment().isEmpty()) {
                    TimeUnit.NANOSECONDS.sleep(Math.min(left, PAUSE_FOR_TOPIC.toNanos()));
                } else {
                    manifests.await(Math.min(left, LONGEST_POLL.toNanos()));
                }
            }
        } catch (InterruptedException | InterruptException e) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        } catch (KafkaException e) {
            throw catalogued(e);
        } catch (LockstepException e) {
            throw e.with(Fact.VIEW, view);
        }
    }

    private LockstepException catalogued(KafkaException error) {
        boolean isRefusal = error instanceof AuthenticationException
                || error instanceof AuthorizationException
                || error instanceof InvalidTopicException;
        return (isRefusal ? ErrorCode.DELTA_TOPIC_REFUSED : ErrorCode.SOURCE_UNAVAILABLE)
                .error("Kafka: " + error.getMessage(), error)
                .with(Fact.VIEW, view);
    }

    private void release() {
        if (given != null) {
            given.buffer().close();
            given.typedBuffer().close();
            given = null;
        }
    }

    @Override
    public void close() {
        release();
        KafkaClients.close(waitingConsumer);
        KafkaClients.close(consumer);
    }
}
