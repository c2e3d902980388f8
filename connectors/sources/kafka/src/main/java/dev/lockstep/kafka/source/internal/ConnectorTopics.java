package dev.lockstep.kafka.source.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.RelationName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The topics that exist now, sorted by Debezium's names: {@code prefix.schema.table}, {@code prefix.transaction},
 * and {@code prefix} for the schema changes of MySQL.
 *
 * @param ofTables the partitions that hold the events of the tables in question
 * @param others those of the other topics that match the pattern
 * @param prefix the connector's, once a topic shows it
 */
record ConnectorTopics(
        Set<TopicPartition> ofTables,
        @Nullable TopicPartition ofTransactions,
        Set<TopicPartition> ofStatements,
        Set<TopicPartition> others,
        Optional<String> prefix) {
    private static final String TRANSACTIONS = ".transaction";

    static ConnectorTopics of(Map<String, List<PartitionInfo>> topics, TopicsUrl url, List<RelationName> tables) {
        List<String> matching = topics.keySet().stream().filter(url.topics()).toList();
        Set<String> prefixes = new TreeSet<>();
        Set<TopicPartition> ofTables = new HashSet<>();
        Set<TopicPartition> others = new HashSet<>();
        for (String topic : matching) {
            Optional<String> prefix = prefixOf(topic, tables);
            prefix.ifPresent(prefixes::add);
            (prefix.isPresent() ? ofTables : others).addAll(partitions(topic, topics));
        }
        if (prefixes.size() > 1) {
            throw ErrorCode.CONNECTOR_SETUP.error(
                    "the pattern matches the topics of several connectors: " + String.join(", ", prefixes));
        }
        // A table can be named transaction too, but then its topic has the longer name.
        Optional<String> transactions = prefixes.stream()
                .map(prefix -> prefix + TRANSACTIONS)
                .findAny()
                .or(() -> matching.stream()
                        .filter(ConnectorTopics::holdsTransactions)
                        .min(Comparator.comparing(String::length)));
        TopicPartition ofTransactions = transactions
                .filter(topic -> !url.isPerEvent() && topics.containsKey(topic))
                .map(topic -> solePartition(topic, topics))
                .orElse(null);
        Optional<String> prefix = transactions
                .map(topic -> topic.substring(0, topic.length() - TRANSACTIONS.length()))
                .or(() -> matching.stream()
                        .filter(topic -> topic.matches(".+\\.[^.]+\\.[^.]+"))
                        .map(topic -> parentOf(parentOf(topic)))
                        .min(Comparator.naturalOrder()));
        Set<TopicPartition> ofStatements = prefix.filter(unused -> !url.isPerEvent())
                .map(topic -> Set.copyOf(partitions(topic, topics)))
                .orElse(Set.of());
        return new ConnectorTopics(ofTables, ofTransactions, ofStatements, others, prefix);
    }

    private static String parentOf(String name) {
        return name.substring(0, name.lastIndexOf('.'));
    }

    /** For each topic that is needed and not listed, the names that it may have. */
    List<Set<String>> absent(List<RelationName> tables, boolean withTransactions, boolean withStatements) {
        if (prefix.isEmpty()) {
            return List.of();
        }
        String start = prefix.get();
        Set<String> schemas = Stream.concat(ofTables.stream(), others.stream())
                .map(TopicPartition::topic)
                .filter(topic -> topic.startsWith(start + '.') && topic.lastIndexOf('.') > start.length())
                .map(ConnectorTopics::parentOf)
                .collect(Collectors.toCollection(TreeSet::new));
        List<Set<String>> absent = new ArrayList<>();
        for (RelationName table : tables) {
            if (ofTables.stream()
                    .allMatch(each -> prefixOf(each.topic(), List.of(table)).isEmpty())) {
                Set<String> places = table.schema() == null && !schemas.isEmpty()
                        ? schemas
                        : Set.of(start + '.' + inTopic(Objects.requireNonNullElse(table.schema(), "public")));
                absent.add(places.stream()
                        .map(place -> place + '.' + inTopic(table.name()))
                        .collect(Collectors.toSet()));
            }
        }
        if (withTransactions && ofTransactions == null) {
            absent.add(Set.of(start + TRANSACTIONS));
        }
        if (withStatements && ofStatements.isEmpty()) {
            absent.add(Set.of(start));
        }
        return absent;
    }

    static boolean holdsTransactions(String topic) {
        return topic.endsWith(TRANSACTIONS);
    }

    /** The connector's prefix, if the topic is that of one of these tables. */
    static Optional<String> prefixOf(String topic, List<RelationName> tables) {
        for (RelationName table : tables) {
            String end = '.' + inTopic(table.name());
            int beforeSchema = topic.lastIndexOf('.', topic.length() - end.length() - 1);
            String schema = table.schema();
            if (topic.endsWith(end)
                    && beforeSchema > 0
                    && (schema == null || topic.endsWith('.' + inTopic(schema) + end))) {
                return Optional.of(topic.substring(0, beforeSchema));
            }
        }
        return Optional.empty();
    }

    private static String inTopic(String name) {
        return name.replaceAll("[^\\w.-]", "_");
    }

    private static List<TopicPartition> partitions(String topic, Map<String, List<PartitionInfo>> topics) {
        return topics.getOrDefault(topic, List.of()).stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList();
    }

    private static TopicPartition solePartition(String topic, Map<String, List<PartitionInfo>> topics) {
        if (partitions(topic, topics).size() > 1) {
            throw ErrorCode.CONNECTOR_SETUP
                    .error("topic " + topic + " has several partitions, so it does not give the order of commits")
                    .with(Fact.REMEDY, "create it with one partition before the connector first starts");
        }
        return new TopicPartition(topic, 0);
    }

    boolean isEmpty() {
        return ofTables.isEmpty() && ofTransactions == null && others.isEmpty();
    }
}
