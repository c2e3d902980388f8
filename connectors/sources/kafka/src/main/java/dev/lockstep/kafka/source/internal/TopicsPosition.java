package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.capture.EventCapture;
import dev.lockstep.format.error.ErrorCode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;

/**
 * The position in the topics, which is all that a later run needs to go on as this one would have. Stores keep its text with
 * every version, so old forms must stay readable:
 *
 * <pre>kafka2:t:31506712:t:orders=public:0~shop.public.orders#1x4f2k=17,0,4;5~transaction#9bq0z1=12:0/0/hpg3k2ju8w///</pre>
 *
 * <p>A topic's name starts with the count of characters that it shares with the one before. A hash of its id follows, and a
 * cursor for each partition. Stores may also hold {@code kafka1}, which has no ids and no history.
 *
 * @param isPerEvent written as {@code e}, and otherwise {@code t}
 * @param commit the LSN of the last END, or 0
 * @param decoderState as {@link RecordSink#decoderState}
 * @param history as {@link CommitHistory#text}, or empty
 */
record TopicsPosition(
        boolean isPerEvent,
        long commit,
        String decoderState,
        Map<TopicPartition, PartitionCursor> cursors,
        Map<String, String> topicIds,
        String history) {
    private static final String PREFIX = "kafka2:";
    private static final Pattern FORM =
            Pattern.compile("kafka[12]:([te]):([1-8]?\\d{1,18}):([a-z]*:[^:]*):([^:]*):?(.*)");
    private static final Pattern TOPIC = Pattern.compile("(\\d+)~([^=#]*)(?:#(\\w+))?=([^;]*)");

    static TopicsPosition beginning(boolean isPerEvent) {
        return new TopicsPosition(isPerEvent, 0, EventCapture.INITIAL_DECODER_STATE, Map.of(), Map.of(), "");
    }

    static TopicsPosition parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw ErrorCode.SOURCE_MISMATCH.error("this store has followed another kind of source, not Kafka topics");
        }
        Map<TopicPartition, PartitionCursor> cursors = new HashMap<>();
        Map<String, String> ids = new HashMap<>();
        String topic = "";
        for (Matcher entry = TOPIC.matcher(parts.group(4)); entry.find(); ) {
            topic = topic.substring(0, Integer.parseInt(entry.group(1))) + entry.group(2);
            if (entry.group(3) != null) {
                ids.put(topic, entry.group(3));
            }
            String[] partitions = entry.group(4).split(",", -1);
            for (int partition = 0; partition < partitions.length; partition++) {
                cursors.put(new TopicPartition(topic, partition), PartitionCursor.parse(partitions[partition]));
            }
        }
        return new TopicsPosition(
                parts.group(1).equals("e"),
                Long.parseLong(parts.group(2)),
                parts.group(3),
                cursors,
                ids,
                parts.group(5));
    }

    String text() {
        Map<String, Integer> partitionCounts = new TreeMap<>();
        cursors.keySet().forEach(each -> partitionCounts.merge(each.topic(), each.partition() + 1, Math::max));
        StringJoiner topics = new StringJoiner(";");
        String previous = "";
        for (Map.Entry<String, Integer> entry : partitionCounts.entrySet()) {
            String topic = entry.getKey();
            int shared = Arrays.mismatch(previous.toCharArray(), topic.toCharArray());
            String id = topicIds.get(topic);
            StringJoiner partitions = new StringJoiner(
                    ",", shared + "~" + topic.substring(shared) + (id == null ? "=" : '#' + id + '='), "");
            for (int partition = 0; partition < entry.getValue(); partition++) {
                partitions.add(cursor(new TopicPartition(topic, partition)).text());
            }
            topics.add(partitions.toString());
            previous = topic;
        }
        return PREFIX + (isPerEvent ? "e:" : "t:") + commit + ':' + decoderState + ':' + topics + ':' + history;
    }

    CommitHistory commitHistory() {
        return new CommitHistory(commit, history);
    }

    boolean isPastSnapshot() {
        return commit > 0 || cursors.values().stream().anyMatch(cursor -> cursor.repeats() > 0);
    }

    PartitionCursor cursor(TopicPartition partition) {
        return cursors.getOrDefault(partition, PartitionCursor.START);
    }
}
