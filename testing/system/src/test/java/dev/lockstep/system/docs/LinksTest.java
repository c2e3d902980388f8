package dev.lockstep.system.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks that links between the pages, and mentions of a page in the code, lead to a file and a heading that exist. */
class LinksTest {
    private static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();
    private static final Pattern FENCED_CODE = Pattern.compile("(?ms)^ *```.*?^ *```");
    private static final Pattern INLINE_CODE = Pattern.compile("`[^`\n]*`");
    private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?![a-z]+:)([^)\\s]+)[^)]*\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ +(.*)$");
    private static final Pattern MENTION = Pattern.compile("(?<![\\w/])(docs/[\\w/-]+\\.md(?:#[\\w-]+)?)");

    @Test
    void everyRelativeLinkLeadsToAFileAndAHeading() throws IOException {
        List<Path> pages = files(ROOT, ".*\\.md");

        assertThat(pages).contains(ROOT.resolve("README.md"), ROOT.resolve("docs/reference/sql.md"));
        assertThat(brokenLinks(pages)).isEmpty();
    }

    @Test
    void everyPageThatTheCodeMentionsExists() throws IOException {
        List<String> mentioned = new ArrayList<>();
        List<String> broken = new ArrayList<>();
        for (Path file : files(ROOT, ".*\\.(java|xml|js|html)|bin/.*")) {
            for (String mention : matches(MENTION, Files.readString(file))) {
                mentioned.add(mention);
                if (!resolves(ROOT.resolve("README.md"), mention)) {
                    broken.add(ROOT.relativize(file) + ": " + mention);
                }
            }
        }

        assertThat(mentioned).contains("docs/guides/postgresql.md");
        assertThat(broken).isEmpty();
    }

    @Test
    void theReadmeLinksToEveryPage() throws IOException {
        List<Path> linked =
                links(ROOT.resolve("README.md")).stream().map(ROOT::resolve).toList();

        assertThat(files(ROOT.resolve("docs"), ".*\\.md")).isNotEmpty().isSubsetOf(linked);
    }

    @Test
    void aMissingFileOrHeadingIsFound(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("b.md"), """
                # The `to_char` symbols, in MySQL's case
                ## Twice
                ## Twice
                ```
                # A comment
                ```
                """);
        Path page = Files.writeString(folder.resolve("a.md"), """
                # Top
                [good](#top) [good](b.md#the-to_char-symbols-in-mysqls-case) [good](b.md#twice-1) [web](https://x/y.md)
                `a[1](no link)` [bad](c.md) [bad](#twice) [`bad`](b.md#a-comment) ![bad](d.png "Title")
                """);

        assertThat(brokenLinks(List.of(page)))
                .containsExactly(page + ": c.md", page + ": #twice", page + ": b.md#a-comment", page + ": d.png");
    }

    private static List<String> brokenLinks(List<Path> pages) throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            for (String link : links(page)) {
                if (!resolves(page, link)) {
                    broken.add(page + ": " + link);
                }
            }
        }
        return broken;
    }

    private static List<String> links(Path page) throws IOException {
        return matches(RELATIVE_LINK, INLINE_CODE.matcher(prose(page)).replaceAll(""));
    }

    private static boolean resolves(Path page, String link) throws IOException {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        return Files.exists(target) && (parts.length == 1 || anchors(target).contains(parts[1]));
    }

    /** GitHub's anchors: a heading in lower case without its punctuation, and with a number if it is a repeat. */
    private static Set<String> anchors(Path page) throws IOException {
        Set<String> anchors = new HashSet<>();
        for (String heading : matches(HEADING, prose(page))) {
            String first = heading.toLowerCase(Locale.ROOT)
                    .replaceAll("(?U)[^\\w -]", "")
                    .replace(' ', '-');
            String anchor = first;
            for (int repeat = 1; !anchors.add(anchor); repeat++) {
                anchor = first + "-" + repeat;
            }
        }
        return anchors;
    }

    private static String prose(Path page) throws IOException {
        return FENCED_CODE.matcher(Files.readString(page)).replaceAll("");
    }

    private static List<String> matches(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1)).toList();
    }

    /** The files whose path within the folder matches. Build output is not entered, since other tests write there. */
    private static List<Path> files(Path folder, String pattern) throws IOException {
        List<Path> files = new ArrayList<>();
        Files.walkFileTree(folder, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                boolean skipped = !directory.equals(folder)
                        && directory.getFileName().toString().matches("target|\\..*");
                return skipped ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (folder.relativize(file).toString().matches(pattern)) {
                    files.add(file);
                }
                return FileVisitResult.CONTINUE;
            }
        });
        return files;
    }
}
