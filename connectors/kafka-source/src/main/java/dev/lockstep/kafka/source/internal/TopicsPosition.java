package dev.lockstep.kafka.source.internal;

import dev.lockstep.debezium.json.internal.RecordCapture;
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
 * All that a later run needs to go on as this one would have. Stores keep its text with every version, and for good:
 *
 * <pre>kafka1:t:31506712:t:orders=public:0~shop.public.orders=17,0,4;5~transaction=12</pre>
 *
 * A topic's name starts with the count of characters that it shares with the one before, and has a cursor for each
 * partition.
 *
 * @param isPerEvent written as {@code e}, and otherwise {@code t}
 * @param commit the LSN of the last END, or 0
 * @param memo as {@link RecordSink#memo}
 */
record TopicsPosition(boolean isPerEvent, long commit, String memo, Map<TopicPartition, Cursor> cursors) {
    private static final String PREFIX = "kafka1:";
    private static final Pattern FORM = Pattern.compile(PREFIX + "([te]):([1-8]?\\d{1,18}):([a-z]*:[^:]*):(.*)");
    private static final Pattern TOPIC = Pattern.compile("(\\d+)~([^=]*)=([^;]*)");

    static TopicsPosition beginning(boolean isPerEvent) {
        return new TopicsPosition(isPerEvent, 0, RecordCapture.NO_MEMO, Map.of());
    }

    static TopicsPosition parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw ErrorCode.SOURCE_MISMATCH.error("this store has followed another kind of source, not Kafka topics");
        }
        Map<TopicPartition, Cursor> cursors = new HashMap<>();
        String topic = "";
        for (Matcher entry = TOPIC.matcher(parts.group(4)); entry.find(); ) {
            topic = topic.substring(0, Integer.parseInt(entry.group(1))) + entry.group(2);
            String[] partitions = entry.group(3).split(",", -1);
            for (int partition = 0; partition < partitions.length; partition++) {
                cursors.put(new TopicPartition(topic, partition), Cursor.parse(partitions[partition]));
            }
        }
        return new TopicsPosition(parts.group(1).equals("e"), Long.parseLong(parts.group(2)), parts.group(3), cursors);
    }

    String text() {
        Map<String, Integer> partitionCounts = new TreeMap<>();
        cursors.keySet().forEach(each -> partitionCounts.merge(each.topic(), each.partition() + 1, Math::max));
        StringJoiner topics = new StringJoiner(";");
        String previous = "";
        for (Map.Entry<String, Integer> entry : partitionCounts.entrySet()) {
            String topic = entry.getKey();
            int shared = Arrays.mismatch(previous.toCharArray(), topic.toCharArray());
            StringJoiner partitions = new StringJoiner(",", shared + "~" + topic.substring(shared) + '=', "");
            for (int partition = 0; partition < entry.getValue(); partition++) {
                partitions.add(cursor(new TopicPartition(topic, partition)).text());
            }
            topics.add(partitions.toString());
            previous = topic;
        }
        return PREFIX + (isPerEvent ? "e:" : "t:") + commit + ':' + memo + ':' + topics;
    }

    boolean isPastSnapshot() {
        return commit > 0 || cursors.values().stream().anyMatch(cursor -> cursor.repeats() > 0);
    }

    Cursor cursor(TopicPartition partition) {
        return cursors.getOrDefault(partition, Cursor.START);
    }
}
