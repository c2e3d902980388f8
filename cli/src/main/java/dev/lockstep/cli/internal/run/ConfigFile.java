package dev.lockstep.cli.internal.run;

import dev.lockstep.cli.internal.common.SettingsFiles;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/**
 * The YAML file of {@code run --config}, as keys with their lines. Every value stays the text that the user wrote, so that
 * YAML's own types cannot turn {@code 010} or {@code no} into something else. {@link ConfigArguments} gives them meaning.
 */
final class ConfigFile {
    /** One key of a mapping. */
    record Entry(Path file, String key, Node keyNode, Node value) {
        String text() {
            return textOf(value);
        }

        /** The items of a list, or a single value as a list of one. A bare key has none, as when all are commented out. */
        List<String> texts() {
            if (isNull(value) && ((ScalarNode) value).getValue().isEmpty()) {
                return List.of();
            }
            return value instanceof SequenceNode list
                    ? list.getValue().stream().map(this::textOf).toList()
                    : List.of(text());
        }

        /** The entries under this key, if its value is a mapping. */
        Optional<List<Entry>> entries() {
            return value instanceof MappingNode mapping ? Optional.of(entriesOf(file, mapping)) : Optional.empty();
        }

        private String textOf(Node node) {
            if (!(node instanceof ScalarNode scalar)) {
                throw refused(
                        key + " has " + (node instanceof SequenceNode ? "a list" : "keys") + " where a value belongs");
            } else if (isNull(scalar)) {
                String word = scalar.getValue();
                throw refused(key + " has no value" + (word.isEmpty() ? "" : "; as text, " + word + " needs quotes"));
            } else if (!scalar.getTag().getValue().startsWith(Tag.PREFIX)
                    && !scalar.getTag().equals(Tag.ENV_TAG)) {
                // YAML takes the first word for a tag, and would leave only the rest as the value.
                throw refused(key + " starts with !, so it needs quotes");
            }
            return scalar.getValue();
        }

        LockstepException refused(String message) {
            return invalid(file, keyNode.getStartMark(), message);
        }
    }

    private ConfigFile() {}

    static List<Entry> read(Path file) {
        Optional<Node> document = parse(file).filter(node -> !isNull(node));
        if (document.isEmpty()) {
            return List.of();
        } else if (document.get() instanceof MappingNode mapping) {
            return entriesOf(file, mapping);
        }
        throw invalid(file, document.get().getStartMark(), "each option is a line such as `memory: 2g`");
    }

    private static boolean isNull(Node node) {
        return node instanceof ScalarNode && node.getTag().equals(Tag.NULL);
    }

    private static Optional<Node> parse(Path file) {
        String text = SettingsFiles.text(file, "configuration");
        try {
            return new Compose(
                            LoadSettings.builder().setSchema(new CoreSchema()).build())
                    .composeString(text);
        } catch (MarkedYamlEngineException e) {
            requireOrdinarySpaces(file, text);
            // The exception's own message quotes the line, which may hold a password.
            throw invalid(file, e.getProblemMark(), "the file is not valid YAML: " + e.getProblem());
        } catch (YamlEngineException e) {
            throw invalid(file, Optional.empty(), "the file is not valid YAML: " + e.getMessage());
        }
    }

    /** Text from a web page may have a no-break space, which looks right and makes YAML blame another line. */
    private static void requireOrdinarySpaces(Path file, String text) {
        int at = text.indexOf(":\u00a0");
        if (at >= 0) {
            throw invalid(file, Optional.empty(), "a no-break space follows the key; type an ordinary one")
                    .with(Fact.LINE, text.substring(0, at + 1).lines().count());
        }
    }

    private static List<Entry> entriesOf(Path file, MappingNode mapping) {
        Map<String, Entry> entries = new LinkedHashMap<>();
        for (NodeTuple pair : mapping.getValue()) {
            if (!(pair.getKeyNode() instanceof ScalarNode key)) {
                throw invalid(file, pair.getKeyNode().getStartMark(), "a key is a name");
            }
            Entry entry = new Entry(file, key.getValue(), key, pair.getValueNode());
            if (entries.put(entry.key(), entry) != null) {
                throw entry.refused(entry.key() + " is given twice; several values are a list, such as [a, b]");
            }
        }
        return List.copyOf(entries.values());
    }

    private static LockstepException invalid(Path file, Optional<Mark> place, String message) {
        return ErrorCode.CONFIG_INVALID
                .error(message)
                .with(Fact.FILE, file)
                .with(Fact.LINE, place.map(mark -> mark.getLine() + 1).orElse(null));
    }
}
