# The facts of a table. With a header: its columns, and each cell under the cells that name its row.
# Without: each cell under its row's first, and its position.
BEGIN {
    split("system model scenario attacker task group metric versus accent predicted variation " \
          "speaker population utterance fpr", names, " ")
    for (i in names)
        names_row[names[i]]
}

!header {
    for (i = NF > 1 ? 2 : 1; i <= NF; i++)
        print "value [" (NF > 1 ? $1 : NR) "]." i "\t" $i
    next
}

NR == 1 {
    for (i = 1; i <= NF; i++)
        print "column " (column[i] = $i) "\t"
    next
}

{
    row = ""
    for (i = 1; i in column; i++)
        if (column[i] in names_row && $i != "")
            row = row (row == "" ? "" : ",") $i
    for (i = 1; i in column; i++)
        if (!(column[i] in names_row) && $i != "")
            print "value [" row "]." column[i] "\t" $i
}
