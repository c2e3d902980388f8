package dev.lockstep.flink.internal;

import dev.lockstep.flink.internal.Recording.Message;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.kafka.consumer.KafkaViews;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.IntStream;

/** Feeds the usual recording to a running job, and stops at the places where a checkpoint is hardest to go on from. */
final class Instalments {
    static final List<String> VIEWS =
            List.of("q1", "q3", "q13", "q18", "large_txn", "outer_chain", "windows", "fails_later");

    private static final String LARGE_TABLE = "public.vouchers";

    private final Recording recording = Recording.usual();
    private final List<Message> markers = new ArrayList<>();
    private final List<Message> events = new ArrayList<>();
    private final Topics topics = new Topics(recording.messages());
    private final String sink = "kafka://" + ScratchKafka.shared().bootstrap() + "/views-" + UUID.randomUUID();
    private int sent;

    Instalments() {
        recording
                .messages()
                .forEach(message -> (message.topic().equals(Recording.MARKERS) ? markers : events).add(message));
    }

    String flow() {
        return recording.story().flowOf(VIEWS);
    }

    String source() {
        return topics.url();
    }

    String sink() {
        return sink;
    }

    void sendHalfTheSnapshot() {
        sendUpTo((int) events.stream().filter(Message::isSnapshotRow).count() / 2);
    }

    /**
     * Sends all before the middle of one of the large transactions, from 0, and every END. So the job applies a part of it.
     *
     * @return the last revision that is whole
     */
    int sendIntoLargeTransaction(int number) {
        int[] large = IntStream.range(0, events.size())
                .filter(at -> events.get(at).topic().startsWith(LARGE_TABLE)
                        && events.get(at).value() != null)
                .toArray();
        int middle = large[10_000 * number + 5_000];
        sendUpTo(middle);
        topics.send(markers);
        markers.clear();
        String transaction = events.get(middle).value().replaceFirst(".*\"txId\":(\\d+).*", "transaction $1,");
        List<String> revisions = recording.expected().get("q1");
        return IntStream.range(0, revisions.size())
                .filter(revision -> revisions.get(revision + 1).contains(transaction))
                .findFirst()
                .orElseThrow();
    }

    /** @return the last revision */
    int sendTheRest() {
        sendUpTo(events.size());
        return recording.expected().get("q1").size() - 1;
    }

    private void sendUpTo(int end) {
        topics.send(events.subList(sent, end));
        sent = end;
    }

    boolean isPublished(long revision) {
        try (ViewReader reader = KafkaViews.reader(sink, "large_txn", new Properties());
                RelationalRevision newest = reader.newest(Duration.ofSeconds(1)).orElse(null)) {
            return newest != null && newest.manifest().revision() >= revision;
        }
    }

    void assertEachRevisionIsPublishedOnce() {
        VIEWS.parallelStream()
                .forEach(view -> Revisions.assertSame(
                        view,
                        Revisions.inTopics(sink, view),
                        recording.expected().get(view)));
    }
}
