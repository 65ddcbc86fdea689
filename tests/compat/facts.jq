# Two facts for each value: that its field exists with that type, and what it is. An object in an
# array goes by the fields that name it, so that new ones may come before it.
def identity:
  [(objects | .name, .id, .role, .system, .model, .precision, .scenario, .attacker, .task, .group,
              .metric, .versus, .accent) | strings] | join(",");

def facts($field; $place):
  if type == "object" then
    to_entries[] | .key as $key | .value | facts("\($field).\($key)"; "\($place).\($key)")
  elif type == "array" then
    "field \($field) array\t",
    (to_entries[] | .key as $index | .value
     | facts("\($field)[]"; "\($place)[\(identity | if . == "" then $index else . end)]"))
  elif . == null then "field \($field)\t"
  else "field \($field)\t", "field \($field) \(type)\t", "value \($place)\t\(.)"
  end;

facts(""; "")
