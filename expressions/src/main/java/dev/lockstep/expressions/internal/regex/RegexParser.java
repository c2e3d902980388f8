package dev.lockstep.expressions.internal.regex;

import dev.lockstep.expressions.internal.collation.Letters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Reads the syntax that PostgreSQL calls advanced. */
final class RegexParser {
    private static final int MAX_DEPTH = 50;
    private static final int MAX_GROUPS = 200;
    private static final int MAX_BOUND = 255;
    private final PatternNode wordStart = new PatternNode.Anchor((before, after) -> !isWord(before) && isWord(after));
    private final PatternNode wordEnd = new PatternNode.Anchor((before, after) -> isWord(before) && !isWord(after));
    private final Map<String, PatternNode> anchors = Map.of(
            "\\A",
            new PatternNode.Anchor((before, after) -> before < 0),
            "\\Z",
            new PatternNode.Anchor((before, after) -> after < 0),
            "\\m",
            wordStart,
            "\\M",
            wordEnd,
            "[[:<:]]",
            wordStart,
            "[[:>:]]",
            wordEnd,
            "\\y",
            new PatternNode.Anchor((before, after) -> isWord(before) != isWord(after)),
            "\\Y",
            new PatternNode.Anchor((before, after) -> isWord(before) == isWord(after)));

    private final PatternText text;
    private int groups;
    private int depth;
    private int looks;

    RegexParser(String pattern, String options, Letters letters) {
        text = new PatternText(pattern, options, letters);
    }

    PatternNode pattern() {
        List<PatternNode> characters = new ArrayList<>();
        while (text.literal && text.peek() >= 0) {
            characters.add(new PatternNode.OneOf(text.only(text.next())));
        }
        PatternNode pattern = text.literal ? new PatternNode.Sequence(characters) : choice();
        if (text.peek() >= 0) {
            throw Regex.invalid("parentheses () not balanced");
        }
        return pattern;
    }

    int groups() {
        return groups;
    }

    private PatternNode choice() {
        List<PatternNode> branches = new ArrayList<>();
        do {
            List<PatternNode> parts = new ArrayList<>();
            for (text.skipComments();
                    text.peek() >= 0 && text.peek() != '|' && text.peek() != ')';
                    text.skipComments()) {
                PatternNode constraint = constraint();
                parts.add(constraint == null ? quantified(atom()) : constraint);
            }
            branches.add(new PatternNode.Sequence(parts));
        } while (text.take("|"));
        return branches.size() == 1 ? branches.get(0) : new PatternNode.Choice(branches);
    }

    private @Nullable PatternNode constraint() {
        int lineBreak = text.anchorsAtNewline ? '\n' : -1;
        if (text.take("^")) {
            return new PatternNode.Anchor((before, after) -> before < 0 || before == lineBreak);
        } else if (text.take("$")) {
            return new PatternNode.Anchor((before, after) -> after < 0 || after == lineBreak);
        }
        for (String opening : List.of("(?=", "(?!", "(?<=", "(?<!")) {
            if (text.take(opening)) {
                looks++;
                PatternNode body = parenthesized();
                looks--;
                // A lookahead holds where a match starts, and reading backwards finds all those places at once.
                return new PatternNode.Look(new Automaton(body, opening.contains("<")), opening.contains("!"));
            }
        }
        return anchors.keySet().stream()
                .filter(text::take)
                .findFirst()
                .map(anchors::get)
                .orElse(null);
    }

    private PatternNode atom() {
        if (text.atBound() || "*+?".indexOf(text.peek()) >= 0) {
            throw Regex.invalid("quantifier operand invalid");
        } else if (text.take("(?:") || (looks > 0 && text.take("("))) {
            return parenthesized();
        } else if (text.take("(")) {
            return new PatternNode.Capture(++groups, parenthesized());
        } else if (text.take("[")) {
            return new PatternNode.OneOf(text.brackets());
        } else if (text.take(".")) {
            return new PatternNode.OneOf(text.stopsAtNewline ? c -> c != '\n' : c -> true);
        } else if (text.take("\\")) {
            IntPredicate set = text.escapedClass();
            return new PatternNode.OneOf(set == null ? text.only(text.escapedCharacter()) : set);
        }
        return new PatternNode.OneOf(text.only(text.next()));
    }

    private PatternNode parenthesized() {
        if (++depth > MAX_DEPTH || groups > MAX_GROUPS) {
            throw Regex.invalid("it is too complex");
        }
        PatternNode body = choice();
        depth--;
        if (!text.take(")")) {
            throw Regex.invalid("parentheses () not balanced");
        }
        return body;
    }

    private PatternNode quantified(PatternNode atom) {
        text.skipComments();
        if (text.take("*")) {
            return new PatternNode.Repeat(atom, 0, PatternNode.Repeat.UNBOUNDED, greed());
        } else if (text.take("+")) {
            return new PatternNode.Repeat(atom, 1, PatternNode.Repeat.UNBOUNDED, greed());
        } else if (text.take("?")) {
            return new PatternNode.Repeat(atom, 0, 1, greed());
        }
        return text.atBound() && text.take("{") ? bounded(atom) : atom;
    }

    private PatternNode bounded(PatternNode atom) {
        int fewest = text.number(10, 1, MAX_BOUND);
        boolean range = text.take(",");
        int most = !range ? fewest : text.peek() == '}' ? PatternNode.Repeat.UNBOUNDED : text.number(10, 1, MAX_BOUND);
        if (!text.take("}")
                || fewest > Math.min(most, MAX_BOUND)
                || (most > MAX_BOUND && most != PatternNode.Repeat.UNBOUNDED)) {
            throw Regex.invalid("invalid repetition count(s)");
        }
        PatternNode.Greed greed = greed();
        return most == 0
                ? new PatternNode.Sequence(List.of())
                : new PatternNode.Repeat(atom, fewest, most, range ? greed : PatternNode.Greed.NONE);
    }

    private PatternNode.Greed greed() {
        return text.take("?") ? PatternNode.Greed.SHORTEST : PatternNode.Greed.LONGEST;
    }

    private boolean isWord(int character) {
        return text.classes.isWord(character);
    }
}
