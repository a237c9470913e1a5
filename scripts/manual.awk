# Turns a program's --help, or the commented roomd.conf, into a manual page, so that every option
# is described once. Variables: page, section, summary and version.

function roff(text) {
    gsub(/\\/, "\\&e", text)
    gsub(/-/, "\\-", text)
    sub(/^[.']/, "\\\\\\&&", text)
    return text
}

function heading(text) {
    print ".SH " toupper(text)
    titled = 1
}

function entry(term, text) {
    print ".TP\n\\fB" roff(term) "\\fR"
    if (text != "")
        print roff(text)
    listing = 1
}

# Two spaces or more part a term from its text.
function term_and_text(line,    gap, text) {
    gap = index(line "  ", "  ")
    text = substr(line, gap)
    sub(/^ +/, "", text)
    entry(substr(line, 1, gap - 1), text)
}

function paragraph(text) {
    if (!titled)
        heading("Description")
    else if (blank)
        print ".PP"
    print roff(text)
    listing = 0
}

BEGIN {
    printf ".TH %s %d \"\" \"roomd %s\"\n.nh\n.ad l\n", toupper(page), section, version
    print ".SH NAME\n" page " \\- " roff(summary)
}

section == 5 { configuration_line(); next }
/^$/ { blank = 1; next }
{ help_line(); blank = 0 }

function help_line(    text) {
    text = $0
    sub(/^ +/, "", text)
    if (NR == 1) {
        sub(/^[Uu]sage: /, "", text)
        print ".SH SYNOPSIS\n\\fB" roff(text) "\\fR"
    } else if (blank && /^[A-Z][A-Za-z ]+:$/) {
        heading(substr(text, 1, length(text) - 1))
    } else if (/^  +-/ && !/^        / || /^  [^ ]/) {
        term_and_text(text)
    } else if (listing && /^ /) {
        print roff(text)
    } else {
        blank = blank || listing
        paragraph(text)
    }
}

# A setting is described by the comment above it.
function configuration_line(    text) {
    text = $0
    sub(/^[#;] */, "", text)
    if (/^[#;]?[a-z_-]+ *=/) {
        entry(text, comment)
    } else if (/^[#;]  /) {
        if (comment != "")
            paragraph(comment)
        term_and_text(text)
    } else if (/^[#;]/) {
        comment = comment (comment == "" ? "" : " ") text
        return
    } else {
        blank = 1
        if (comment != "")
            paragraph(comment)
        if (/^\[/)
            print ".SS " $0
    }
    comment = ""
}

END {
    heading("See also")
    print "\\fBroomd\\fR(1), \\fBroomctl\\fR(1), \\fBroomd.conf\\fR(5), and the manual in"
    print "\\fIshare/doc/roomd\\fR."
}
