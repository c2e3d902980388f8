package dev.lockstep.system.sql;

import dev.lockstep.sql.internal.Scripts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Constant expressions from grammar.txt. An operand gets parentheses only if it binds too loosely for its place, and now
 * and then not even so, which leaves its meaning to precedence.
 */
final class RandomExpressions {
    private static final Pattern HOLE = Pattern.compile("#([A-Za-z])");
    private static final String SORTS = "BBBIINNNFFTTTTDSSCVVYAJ";
    private static final Set<String> UNCHAINABLE = Set.of("[IS]", "[COMPARISON]", "[PATTERN]");

    /** An expression, and all those within it. */
    record Drawn(String text, List<String> parts) {}

    /** SQL, and the index of its heading. */
    private record Form(String text, int level) {}

    private final List<String> headings = new ArrayList<>();
    private final Map<Character, List<Form>> branches = new HashMap<>();
    private final Map<Character, List<Form>> leaves = new HashMap<>();
    private final Random random;

    RandomExpressions(long seed) {
        random = new Random(seed);
        for (String line : Scripts.lines("grammar.txt").toList()) {
            if (line.startsWith("[")) {
                headings.add(line);
                continue;
            }
            List<Form> forms = (headings.contains("[LEAF]") ? leaves : branches)
                    .computeIfAbsent(line.charAt(0), sort -> new ArrayList<>());
            Stream.of(line.substring("X: ".length()).split(" ; "))
                    .forEach(text -> forms.add(new Form(text, headings.size() - 1)));
        }
    }

    Drawn next() {
        List<String> parts = new ArrayList<>();
        return new Drawn(
                expand(SORTS.charAt(random.nextInt(SORTS.length())), 1 + random.nextInt(4), parts)
                        .text(),
                parts);
    }

    private Form expand(char sort, int depth, List<String> parts) {
        if (depth == 0 || !branches.containsKey(sort)) {
            Form leaf = pick(leaves.get(sort));
            return leaf.text().startsWith("-") ? new Form(leaf.text(), headings.indexOf("[SIGN]")) : leaf;
        }
        // Calls far outnumber operators, but only operators test precedence.
        Form form = pick(branches.get(sort));
        Form chosen =
                form.level() == headings.indexOf("[CALL]") && random.nextBoolean() ? pick(branches.get(sort)) : form;
        String text = HOLE.matcher(chosen.text()).replaceAll(hole -> {
            Form operand = expand(hole.group(1).charAt(0), random.nextInt(4) == 0 ? 0 : depth - 1, parts);
            if (Character.isUpperCase(hole.group(1).charAt(0))) {
                parts.add(operand.text());
            }
            boolean bare = operand.level() >= loosestAt(chosen, hole.start())
                    || (random.nextInt(10) == 0 && mayRegroup(chosen, operand));
            return Matcher.quoteReplacement(bare ? operand.text() : "(" + operand.text() + ")");
        });
        return new Form(text, chosen.level());
    }

    /** Regrouping could make a time with a zone, which Lockstep lacks, or hide an error beside a null from its parts. */
    private boolean mayRegroup(Form form, Form operand) {
        return form.level() != headings.indexOf("[ZONE]") && !operand.text().contains("NULL");
    }

    private int loosestAt(Form form, int offset) {
        String heading = headings.get(form.level());
        if (heading.equals("[CALL]") || form.text().substring(0, offset).contains("(")) {
            return 0;
        }
        return (offset == 0 && !UNCHAINABLE.contains(heading)) || heading.equals("[NOT]")
                ? form.level()
                : form.level() + 1;
    }

    private Form pick(List<Form> forms) {
        return forms.get(random.nextInt(forms.size()));
    }
}
