<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="rdmabench">
{{#suites}}
  <testsuite name="{{name}}" tests="{{tests}}" failures="{{failures}}" errors="{{errors}}" skipped="{{skips}}" time="{{seconds}}">
{{#cases}}
    <testcase classname="rdmabench.{{command}}" name="{{name}}" time="0">
{{#outcome}}
      <{{outcome}} message="{{message}}">{{#body}}{{.}}
{{/body}}</{{outcome}}>
{{/outcome}}
{{^outcome}}
      <system-out>{{#body}}{{.}}
{{/body}}</system-out>
{{/outcome}}
    </testcase>
{{/cases}}
  </testsuite>
{{/suites}}
</testsuites>
